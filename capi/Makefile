# "make -C capi" builds libwavec.so, libwavec.a and wavec.pc in BUILD, from where they can be used as they are.
# "make -C capi install" copies them and wavec.h under PREFIX.
BUILD ?= $(CURDIR)/build
PREFIX ?= /usr/local
GO ?= go

pc = sed -e 's|@libdir@|$(1)|' -e 's|@includedir@|$(2)|' wavec.pc.in

# Go knows what is out of date.
.PHONY: all install
all:
	mkdir -p "$(BUILD)"
	CGO_ENABLED=1 $(GO) build -buildmode=c-shared -ldflags=-extldflags=-Wl,-soname,libwavec.so -o "$(BUILD)/libwavec.so" .
	CGO_ENABLED=1 $(GO) build -buildmode=c-archive -o "$(BUILD)/libwavec.a" .
	rm -f "$(BUILD)/libwavec.h"
	$(call pc,$(BUILD),$(CURDIR)/include) > "$(BUILD)/wavec.pc"

install: all
	install -D -m 644 include/wavec.h "$(DESTDIR)$(PREFIX)/include/wavec.h"
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/lib" "$(BUILD)/libwavec.so" "$(BUILD)/libwavec.a"
	mkdir -p "$(DESTDIR)$(PREFIX)/lib/pkgconfig"
	$(call pc,$(PREFIX)/lib,$(PREFIX)/include) > "$(DESTDIR)$(PREFIX)/lib/pkgconfig/wavec.pc"
