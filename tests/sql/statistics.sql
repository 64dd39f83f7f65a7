CREATE TABLE samples (g int, i int, n numeric, f float8, d interval);
INSERT INTO samples SELECT k % 3, k * k % 17, k * 1.25, k % 8, k * interval '1 day 5 hours' FROM generate_series(1, 40) k;
INSERT INTO samples VALUES (3, 5, 1e30, 2, '1 month'), (4, NULL, NULL, NULL, NULL), (0, NULL, 0.001, NULL, NULL);

SELECT g, sum(i), avg(i), sum(n), avg(n), avg(f::float4), sum(d), avg(d), bit_and(i), bit_or(i), bit_xor(i), every(i > 0) FROM samples GROUP BY g ORDER BY g;
> 0 | 112 | 8.6153846153846154 | 341.251 | 24.3750714285714286 | 3.769230769230769 | 273 days 1365:00:00 | 21 days 105:00:00 | 0 | 31 | 6 | t
> 1 | 111 | 7.9285714285714286 | 358.75 | 25.6250000000000000 | 3.357142857142857 | 287 days 1435:00:00 | 20 days 114:30:00 | 0 | 31 | 1 | f
> 2 | 89 | 6.8461538461538462 | 325.00 | 25.0000000000000000 | 3.3846153846153846 | 260 days 1300:00:00 | 20 days 100:00:00 | 0 | 31 | 17 | f
> 3 | 5 | 5.0000000000000000 | 1000000000000000000000000000000 | 1000000000000000000000000000000 | 2 | 1 mon | 1 mon | 5 | 5 | 5 | t
> 4 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
SELECT g, var_pop(i), var_samp(i), stddev_pop(n), stddev_samp(n), round(variance(f)::numeric, 9), round(stddev(f)::numeric, 9) FROM samples GROUP BY g ORDER BY g;
> 0 | 31.7751479289940828 | 34.4230769230769231 | 15.1166181047041533 | 15.6872559764742977 | 5.525641026 | 2.350668208
> 1 | 35.9234693877551020 | 38.6868131868131868 | 15.1167332780597806 | 15.6873754975139165 | 5.939560440 | 2.437121343
> 2 | 24.2840236686390533 | 26.3076923076923077 | 14.0312152004022802 | 14.6041518069349033 | 5.423076923 | 2.328750077
> 3 | 0 | NULL | 0 | NULL | NULL | NULL
> 4 | NULL | NULL | NULL | NULL | NULL | NULL
SELECT sum(x), avg(x), variance(x) FROM (VALUES (9223372036854775807), (9223372036854775807), (1)) v(x);
> 18446744073709551615 | 6148914691236517205 | 28356863910078205276316721236840983212
SELECT sum(x), max(x), stddev(x), var_pop(x::float8) FROM (VALUES (1), ('Infinity'::numeric)) v(x);
> Infinity | Infinity | NaN | NaN
SELECT variance(9e131071 + k) FROM generate_series(1, 5) k;
> 2.5000000000000000
SELECT sum(1e308::float8) FROM generate_series(1, 2);
! 22003 value out of range: overflow

SELECT g, regr_count(i, f), round(corr(i, f)::numeric, 9), round(covar_samp(i, f)::numeric, 9), round(regr_slope(i, f)::numeric, 9),
  round(regr_intercept(i, f)::numeric, 9), round(regr_r2(i, f)::numeric, 9), round(regr_sxy(i, f)::numeric, 9), regr_avgx(i, f)
FROM samples GROUP BY g ORDER BY g;
> 0 | 13 | -0.085521842 | -1.179487179 | -0.213457077 | 9.419953596 | 0.007313985 | -14.153846154 | 3.769230769230769
> 1 | 14 | 0.488969680 | 7.412087912 | 1.247918594 | 3.739130435 | 0.239091348 | 96.357142857 | 3.357142857142857
> 2 | 13 | 0.151878947 | 1.814102564 | 0.334515366 | 5.713947991 | 0.023067215 | 21.769230769 | 3.3846153846153846
> 3 | 1 | NULL | NULL | NULL | NULL | NULL | 0.000000000 | 2
> 4 | 0 | NULL | NULL | NULL | NULL | NULL | NULL | NULL

SELECT g, percentile_cont(0.3) WITHIN GROUP (ORDER BY f), percentile_cont(0.45) WITHIN GROUP (ORDER BY d DESC),
  percentile_disc(0.5) WITHIN GROUP (ORDER BY n), percentile_disc('{0,NULL,1}'::float8[]) WITHIN GROUP (ORDER BY i), mode() WITHIN GROUP (ORDER BY i)
FROM samples GROUP BY g ORDER BY g;
> 0 | 2.5999999999999996 | 23 days 109:12:00 | 22.50 | {1,NULL,16} | 1
> 1 | 1.9 | 23 days 99:03:00 | 23.75 | {0,NULL,16} | 1
> 2 | 2 | 22 days 104:12:00 | 25.00 | {0,NULL,16} | 2
> 3 | 2 | 1 mon | 1000000000000000000000000000000 | {5,NULL,5} | 5
> 4 | NULL | NULL | NULL | NULL | NULL
SELECT percentile_cont(1.5) WITHIN GROUP (ORDER BY f) FROM samples;
! 22003 percentile value 1.5 is not between 0 and 1
SELECT g, rank(8) WITHIN GROUP (ORDER BY i), dense_rank(8, 3) WITHIN GROUP (ORDER BY i DESC, f NULLS FIRST),
  percent_rank(8) WITHIN GROUP (ORDER BY i), cume_dist(8) WITHIN GROUP (ORDER BY i DESC NULLS LAST)
FROM samples GROUP BY g ORDER BY g;
> 0 | 6 | 8 | 0.35714285714285715 | 0.6
> 1 | 7 | 8 | 0.42857142857142855 | 0.6
> 2 | 7 | 6 | 0.46153846153846156 | 0.5714285714285714
> 3 | 2 | 1 | 1 | 0.5
> 4 | 1 | 2 | 0 | 0.5

-- @shoal
SELECT approx_count_distinct(i), approx_count_distinct(i) FILTER (WHERE g = 4) FROM samples;
> 10 | 0
