// Package logrus stands for runc's logger. It prints if DEBUG is set.
package logrus

import (
	"log"
	"os"
)

func Debugf(format string, values ...any) {
	if os.Getenv("DEBUG") != "" {
		log.Printf(format, values...)
	}
}
