package main

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// These read the hub's process from /proc, and so need Linux.

// cpuTime is what the hub has used so far. Linux counts it in hundredths of a second.
func (b *bench) cpuTime() time.Duration {
	fields := strings.Fields(string(need(os.ReadFile(fmt.Sprintf("/proc/%d/stat", b.hub.PID())))))
	return time.Duration(need(strconv.Atoi(fields[13]))+need(strconv.Atoi(fields[14]))) * 10 * time.Millisecond
}

func (b *bench) peakMemory() figure { return b.memory("VmHWM") }

func (b *bench) memory(field string) figure {
	status := need(os.ReadFile(fmt.Sprintf("/proc/%d/status", b.hub.PID())))
	return mebibytes(float64(need(strconv.Atoi(string(regexp.MustCompile(field + `:\s*(\d+) kB`).FindSubmatch(status)[1])))) / 1024)
}
