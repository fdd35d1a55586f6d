// Segment learns words from a file that has one utterance a line, with white space between its symbols.
//
//	go run examples/go/segment.go examples/sample/phones.txt model=bigram
//
// The flat calls take no struct that points to Go memory, so nothing needs runtime.Pinner.
package main

// #cgo pkg-config: segue
// #include <segue.h>
// #include <stdlib.h>
import "C"

import (
	"bufio"
	"errors"
	"fmt"
	"log"
	"os"
	"strings"
	"unsafe"
)

// Segmenter finds words and learns from them. It is not safe for concurrent use.
type Segmenter struct {
	handle *C.segue_segmenter
	cause  C.segue_error
	// WantsAllSymbolsFirst is true for the published models, which depend on the size of the inventory.
	WantsAllSymbolsFirst bool
}

// NewSegmenter takes options as NAME=VALUE, with the names of the command line.
func NewSegmenter(options []string) (*Segmenter, error) {
	s := &Segmenter{}
	var config *C.segue_config
	if err := s.checkStatus(C.segue_config_new(&config, &s.cause)); err != nil {
		return nil, err
	}
	defer C.segue_config_free(config)
	for _, option := range options {
		name, value, _ := strings.Cut(option, "=")
		cName, cValue := C.CString(name), C.CString(value)
		defer C.free(unsafe.Pointer(cName))
		defer C.free(unsafe.Pointer(cValue))
		if err := s.checkStatus(C.segue_config_set(config, cName, cValue, &s.cause)); err != nil {
			return nil, err
		}
	}
	status := C.segue_config_wants_all_symbols_first(config, (*C.bool)(&s.WantsAllSymbolsFirst), &s.cause)
	if status == C.SEGUE_OK {
		status = C.segue_new(config, &s.handle, &s.cause)
	}
	if err := s.checkStatus(status); err != nil {
		return nil, err
	}
	return s, nil
}

// Close frees the segmenter.
func (s *Segmenter) Close() {
	C.segue_free(s.handle)
	s.handle = nil
}

// AddSymbols returns the index of each name, and adds the new names to the inventory.
func (s *Segmenter) AddSymbols(names []string) ([]C.segue_symbol, error) {
	symbols := make([]C.segue_symbol, len(names))
	for i, name := range names {
		cName := C.CString(name)
		status := C.segue_symbol_add(s.handle, cName, &symbols[i], &s.cause)
		C.free(unsafe.Pointer(cName))
		if err := s.checkStatus(status); err != nil {
			return nil, err
		}
	}
	return symbols, nil
}

// Push learns from an utterance and returns its words.
func (s *Segmenter) Push(names []string) ([]string, error) {
	symbols, err := s.AddSymbols(names)
	if err != nil {
		return nil, err
	}
	spans := make([]C.uint32_t, 2*len(symbols))
	var count C.size_t
	status := C.segue_push_flat(s.handle, getPointer(symbols), C.size_t(len(symbols)), getPointer(spans), nil, &count, &s.cause)
	words := make([]string, count)
	for i := range words {
		words[i] = strings.Join(names[spans[2*i]:spans[2*i+1]], "")
	}
	return words, s.checkStatus(status)
}

func (s *Segmenter) checkStatus(status C.segue_status) error {
	if status != C.SEGUE_OK {
		return errors.New(C.GoString(&s.cause.message[0]))
	}
	return nil
}

func getPointer[T any](items []T) *T {
	if len(items) == 0 {
		return nil
	}
	return &items[0]
}

func segmentFile(path string, options []string) error {
	content, err := os.ReadFile(path)
	if err != nil || len(content) == 0 {
		return err
	}
	text := strings.TrimPrefix(string(content), "\ufeff")
	segmenter, err := NewSegmenter(options)
	if err != nil {
		return err
	}
	defer segmenter.Close()
	if segmenter.WantsAllSymbolsFirst {
		if _, err := segmenter.AddSymbols(strings.Fields(text)); err != nil {
			return err
		}
	}
	output := bufio.NewWriter(os.Stdout)
	for i, line := range strings.Split(strings.TrimSuffix(text, "\n"), "\n") {
		words, err := segmenter.Push(strings.Fields(line))
		if err != nil {
			output.Flush()
			return fmt.Errorf("line %d: %w", i+1, err)
		}
		fmt.Fprintln(output, strings.Join(words, " "))
	}
	return output.Flush()
}

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 {
		log.Fatal("usage: segment FILE [OPTION=VALUE...]")
	}
	if err := segmentFile(os.Args[1], os.Args[2:]); err != nil {
		log.Fatal(err)
	}
}
