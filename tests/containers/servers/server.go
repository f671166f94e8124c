// Serves /srv until SIGTERM.
package main

import (
	"log"
	"net/http"
	"os"
	"os/signal"
	"syscall"
)

func main() {
	end := make(chan os.Signal, 1)
	signal.Notify(end, syscall.SIGTERM)
	go func() {
		log.Fatal(http.ListenAndServe("127.0.0.1:8080", http.FileServer(http.Dir("/srv"))))
	}()
	<-end
}
