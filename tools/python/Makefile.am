# Where the configured Python looks under this prefix, or would if the prefix were its own.
pythondir = $(or $(shell $(PYTHON) -c 'import site, sys, sysconfig; base = sys.argv[1]; \
  own = [p for p in site.getsitepackages() if p.startswith(base.rstrip("/") + "/lib")]; \
  print(own[0] if own else sysconfig.get_path("purelib", "posix_prefix", {"base": base}))' \
  '$(prefix)' 2>/dev/null),$(libdir)/python3)
packagedir = $(pythondir)/inst
dist_package_DATA = tools/python/inst/__init__.py tools/python/inst/py.typed \
  tools/python/inst/regions.py tools/python/inst/results.py
EXTRA_DIST += pyproject.toml
