# Shared libraries, generated files, install and packages. The Makefile includes this.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
ZSHDIR ?= $(DATADIR)/zsh/site-functions
INSTALL ?= install

VERSION := $(shell sed -n 's/^.define PT_VERSION "\(.*\)"/\1/p' include/peertop/types.h)
# Raise it only if a program built against the libraries would stop working.
SOVERSION := 0
LIBRARIES := peertop peertop-session
DESCRIBED := $(addprefix $(BUILD)/,peertop.bash _peertop peertop.fish peertop.1 peertop.ini.5)
MANUAL := README.md LICENSE $(wildcard docs/*.* docs/*/*.* docs/*/*/*.* contrib/*.yml \
	contrib/admin_client.py contrib/playlink.py contrib/signalling_client.py contrib/webrtc_player.py \
	contrib/examples/* contrib/rendezvous/* contrib/systemd/* contrib/godot-coop/*)

peertop_REQUIRES := libenet libsodium jansson sqlite3 zlib
peertop_LIBS := -lm -pthread
peertop_ABOUT := Opens a game session to peertop consoles
peertop-session_REQUIRES := libenet libsodium jansson sqlite3 inih libutf8proc $(WEBSOCKET_PACKAGES)
peertop-session_LIBS := $(WEBSOCKET_LIBS) -lm -pthread
peertop-session_USES := peertop
peertop-session_ABOUT := A server-authoritative game session and its players

include contrib/packaging/cmake.mk

.PHONY: install uninstall dist deb

all: $(LIBRARIES:%=$(BUILD)/lib%.so.$(VERSION)) $(DESCRIBED)

$(BUILD)/libpeertop-session.so.$(VERSION): $(BUILD)/libpeertop.so.$(VERSION)

# The second library finds the first beside itself, under any prefix.
$(BUILD)/lib%.so.$(VERSION): $(BUILD)/lib%.o
	$(call SAY,LINK) $(LINK) -shared -Wl,-soname,lib$*.so.$(SOVERSION) $(if $(SANITIZE),,-Wl,-z,defs) \
		$(if $($*_USES),-Wl$(COMMA)-rpath$(COMMA)'$$ORIGIN') $^ \
		$(shell $(PKG_CONFIG) --libs $($*_REQUIRES)) $($*_LIBS) $(LDLIBS) -o $@

$(BUILD)/describe: $(call objects,contrib/describe/*.c) $(BUILD)/parts.a
	$(call SAY,LINK) $(LINK) $^ $(PACKAGE_LIBS) $(LDLIBS) -o $@

$(DESCRIBED): $(BUILD)/describe
	$(call SAY,GEN) $< $(@F) >$@

# Each word is SOURCE:DESTINATION. Both install and uninstall go by this list.
DATA_FILES = \
	$(foreach f,$(wildcard include/peertop/*.h),$f:$(INCLUDEDIR)/peertop/$(notdir $f)) \
	$(foreach l,$(LIBRARIES),$(foreach f,lib$l.a lib$l.so.$(VERSION),$(BUILD)/$f:$(LIBDIR)/$f)) \
	$(foreach f,$(CMAKE_PACKAGE),$f:$(LIBDIR)/cmake/peertop/$(notdir $f)) \
	$(foreach f,$(SHIM),$f:$(LIBDIR)/peertop/$(notdir $f)) \
	$(foreach f,$(INI_FILES),$f:$(DATADIR)/peertop/$(f:ini/%=%)) \
	$(foreach f,$(MANUAL),$f:$(DATADIR)/doc/peertop/$f) \
	$(BUILD)/peertop.1:$(MANDIR)/man1/peertop.1 \
	$(BUILD)/peertop.ini.5:$(MANDIR)/man5/peertop.ini.5 \
	$(BUILD)/peertop.bash:$(DATADIR)/bash-completion/completions/peertop \
	$(BUILD)/_peertop:$(ZSHDIR)/_peertop \
	$(BUILD)/peertop.fish:$(DATADIR)/fish/vendor_completions.d/peertop.fish
OWN_FOLDERS = $(LIBDIR)/peertop $(LIBDIR)/cmake/peertop $(INCLUDEDIR)/peertop $(DATADIR)/peertop $(DATADIR)/doc/peertop

CHECK_FOLDERS = $(if $(word 6,$(BINDIR) $(LIBDIR) $(INCLUDEDIR) $(DATADIR) $(MANDIR)), \
	$(error PREFIX cannot hold a space, because pkg-config could not pass it on))
# Only root can refresh the loader's cache, and a staged install must leave it alone.
LDCONFIG ?= $(if $(DESTDIR),true,[ "$$(id -u)" != 0 ] || ldconfig)

# The headers include no other library's, so the pkg-config files name those libraries only for a
# static link. Under Requires.private, every query would need their development files.
# Another release's library is removed, or ldconfig would link to it after an uninstall.
define install_library
ln -sf lib$1.so.$(VERSION) "$(DESTDIR)$(LIBDIR)/lib$1.so.$(SOVERSION)"
ln -sf lib$1.so.$(SOVERSION) "$(DESTDIR)$(LIBDIR)/lib$1.so"
@for other in "$(DESTDIR)$(LIBDIR)"/lib$1.so.$(SOVERSION).*.*; do \
	[ "$${other##*/}" = lib$1.so.$(VERSION) ] || rm -f "$$other"; done
@printf '%s\n' 'prefix=$(PREFIX)' 'libdir=$(LIBDIR:$(PREFIX)/%=$${prefix}/%)' \
	'includedir=$(INCLUDEDIR:$(PREFIX)/%=$${prefix}/%)' '' 'Name: $1' \
	'Description: $($1_ABOUT)' 'Version: $(VERSION)' 'Requires: $($1_USES)' \
	'Cflags: -I$${includedir}' 'Libs: -L$${libdir} -l$1' \
	'Libs.private: $(strip $(shell $(PKG_CONFIG) --static --libs $($1_REQUIRES)) $($1_LIBS))' | \
	$(INSTALL) -D -m 644 /dev/stdin "$(DESTDIR)$(LIBDIR)/pkgconfig/$1.pc"

endef

install: all $(CMAKE_PACKAGE)
	$(CHECK_FOLDERS)
	$(INSTALL) -D -m 755 $(BUILD)/peertop "$(DESTDIR)$(BINDIR)/peertop"
	@for pair in $(DATA_FILES); do \
		$(INSTALL) -D -m 644 "$${pair%%:*}" "$(DESTDIR)$${pair#*:}" || exit; done
	$(foreach l,$(LIBRARIES),$(call install_library,$l))
	$(LDCONFIG)

uninstall:
	$(CHECK_FOLDERS)
	@for pair in $(DATA_FILES) :$(BINDIR)/peertop :$(BINDIR)/peertop-tunnel $(foreach l,$(LIBRARIES), \
		:$(LIBDIR)/lib$l.so :$(LIBDIR)/lib$l.so.$(SOVERSION) :$(LIBDIR)/pkgconfig/$l.pc); do \
		rm -f "$(DESTDIR)$${pair#*:}" || exit; done
	@for folder in $(OWN_FOLDERS); do [ ! -d "$(DESTDIR)$$folder" ] || \
		find "$(DESTDIR)$$folder" -type d -empty -delete; done
	$(LDCONFIG)

dist:
	@mkdir -p $(BUILD)
	@{ git ls-files -z 2>/dev/null | grep -z . || find . -type f ! -path './build/*' ! -path './.git/*' \
		! -path '*/__pycache__/*' ! -path '*/.*_cache/*' -printf '%P\0'; } >$(BUILD)/dist-files
	tar --create --gzip --null --files-from=$(BUILD)/dist-files --owner=0 --group=0 \
		--transform='s|^|peertop-$(VERSION)/|' --file=$(BUILD)/peertop-$(VERSION).tar.gz

deb:
	@contrib/install-deps.sh build
	rm -rf $(BUILD)/deb
	@$(MAKE) $(SUBMAKE_FLAGS) install DESTDIR=$(abspath $(BUILD))/deb/debian/peertop PREFIX=/usr \
		LIBDIR=/usr/lib/$$(dpkg-architecture -qDEB_HOST_MULTIARCH) \
		ZSHDIR=/usr/share/zsh/vendor-completions
	contrib/packaging/make-deb.sh peertop $(BUILD)/deb $(VERSION) $(SOVERSION) $(abspath $(BUILD))
