pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = tools/packaging/inst.pc
cmakedir = $(libdir)/cmake/inst
cmake_DATA = tools/packaging/inst-config.cmake tools/packaging/inst-config-version.cmake
moduledir = $(datadir)/modulefiles/inst
module_DATA = tools/packaging/$(VERSION)
completiondir = $(datadir)/bash-completion/completions
completion_DATA = tools/packaging/inst

# By make and not configure, which leaves ${prefix} in the folders' names.
fill_in = $(MKDIR_P) $(@D) && $(SED) -e 's|[@]prefix@|$(prefix)|g' -e 's|[@]bindir@|$(bindir)|g' \
  -e 's|[@]libdir@|$(libdir)|g' -e 's|[@]includedir@|$(includedir)|g' \
  -e 's|[@]pythondir@|$(pythondir)|g' \
  -e 's|[@]mandir@|$(mandir)|g' -e 's|[@]version@|$(VERSION)|g' $< >$@.tmp && mv $@.tmp $@
$(pkgconfig_DATA) $(cmake_DATA): %: %.in Makefile
	$(AM_V_GEN)$(fill_in)
$(module_DATA): tools/packaging/modulefile.in Makefile
	$(AM_V_GEN)$(fill_in)
$(completion_DATA): tools/packaging/completion.bash
	$(AM_V_GEN)$(fill_in)
CLEANFILES += $(pkgconfig_DATA) $(cmake_DATA) $(module_DATA) $(completion_DATA)
EXTRA_DIST += LICENSE tools/packaging/inst.pc.in tools/packaging/inst-config.cmake.in \
  tools/packaging/inst-config-version.cmake.in tools/packaging/modulefile.in \
  tools/packaging/completion.bash

dist_man_MANS = docs/man/inst.1 docs/man/instcc.1 docs/man/instcxx.1 docs/man/instfort.1 \
  docs/man/inst.3 docs/man/inst-definitions.5 docs/man/inst-format.5

# Only inst's own folders, and only if nothing else was put there.
uninstall-hook:
	rm -rf "$(DESTDIR)$(packagedir)/__pycache__"
	for folder in "$(packagedir)" "$(cmakedir)" "$(moduledir)" "$(stubdir)" "$(analysesdir)" "$(pkgdatadir)"; do \
	  rmdir "$(DESTDIR)$$folder" 2>/dev/null || :; \
	done
