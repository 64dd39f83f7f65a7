package volume

import "testing"

func TestWhichNFSMountsCacheLookups(t *testing.T) {
	const mountinfo = `40 1 0:50 / /default rw,relatime shared:1 - nfs4 host:/a rw,vers=4.2,hard,proto=tcp
41 1 0:51 / /lookups\040only rw - nfs4 host:/b rw,vers=4.2,hard,lookupcache=pos
42 1 0:52 / /attributes rw - nfs4 host:/c rw,acregmin=0,acregmax=0,acdirmin=0,acdirmax=0,hard,noac
43 1 0:53 / /both rw - nfs4 host:/d rw,acregmin=0,acregmax=0,acdirmin=0,acdirmax=0,hard,lookupcache=none
44 1 0:54 / /nocto rw - nfs host:/e rw,acregmin=0,acregmax=0,acdirmin=0,acdirmax=0,nocto,lookupcache=none
`
	for device, want := range map[string]bool{"0:50": true, "0:51": true, "0:52": true, "0:53": false, "0:54": true, "0:5": true} {
		if got := cachesLookups(optionsOf(mountinfo, device)); got != want {
			t.Errorf("%s: got %v", device, got)
		}
	}
}
