// Command time-hit prints the nanoseconds that a fresh process takes to get a cached filter for a
// parsed profile.
//
//	time-hit RESOLVED_OCI_PROFILE.json CACHE_DIR
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/opencontainers/runtime-spec/specs-go"

	"scbpf"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Print("usage: time-hit RESOLVED_OCI_PROFILE.json CACHE_DIR")
		os.Exit(2)
	}
	text, err := os.ReadFile(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	var profile specs.LinuxSeccomp
	if err := json.Unmarshal(text, &profile); err != nil {
		log.Fatal(err)
	}

	start := time.Now()
	filter, err := scbpf.Compile(&profile, scbpf.Options{CacheDir: os.Args[2], NoSystem: true})
	elapsed := time.Since(start)

	if err != nil {
		log.Fatal(err)
	}
	if filter.Source != scbpf.SourceCache {
		log.Fatal("the filter was not in the cache")
	}
	fmt.Println(elapsed.Nanoseconds())
}
