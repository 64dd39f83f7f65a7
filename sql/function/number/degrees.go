package number

import "math"

// The functions in degrees are scaled so that they are exact at 30, 45, 60 and 90.

func radians(degrees float64) float64 { return degrees * radiansPerDegree }

var (
	sin30, versine60   = sin(radians(30)), 1 - cos(radians(60))
	asinHalf, acosHalf = asin(0.5), acos(0.5)
)

func sinUpTo30(x float64) float64 { return sin(radians(x)) / sin30 / 2 }
func cosUpTo60(x float64) float64 { return 1 - (1-cos(radians(x)))/versine60/2 }

// sincosDegrees folds an angle into the first quadrant, and gives the results their signs.
func sincosDegrees(x float64) (sin, cos float64) {
	x = math.Mod(x, 360)
	sinSign, cosSign := 1.0, 1.0
	if x < 0 {
		x, sinSign = -x, -sinSign
	}
	if x > 180 {
		x, sinSign = 360-x, -sinSign
	}
	if x > 90 {
		x, cosSign = 180-x, -cosSign
	}
	sin = sinUpTo30(x)
	if x > 30 {
		sin = cosUpTo60(90 - x)
	}
	cos = cosUpTo60(x)
	if x > 60 {
		cos = sinUpTo30(90 - x)
	}
	return sinSign * sin, cosSign * cos
}

func sinDegrees(x float64) float64 { s, _ := sincosDegrees(x); return s }
func cosDegrees(x float64) float64 { _, c := sincosDegrees(x); return c }

func tanDegrees(x float64) float64 { s, c := sincosDegrees(x); return unsignedZero(s / c) }
func cotDegrees(x float64) float64 { s, c := sincosDegrees(x); return unsignedZero(c / s) }

func unsignedZero(x float64) float64 {
	if x == 0 {
		return 0
	}
	return x
}

func asinDegrees(x float64) float64 {
	switch {
	case x < 0:
		return -asinDegrees(-x)
	case x <= 0.5:
		return asin(x) / asinHalf * 30
	}
	return 90 - acosDegrees(x)
}

func acosDegrees(x float64) float64 {
	if x <= 0.5 {
		return 90 - asinDegrees(x)
	}
	return acos(x) / acosHalf * 60
}

func atan2Degrees(y, x float64) float64 { return atan2(y, x) / (math.Pi / 4) * 45 }
