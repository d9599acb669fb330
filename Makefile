PYTHON ?= python3
SOURCES := pyproject.toml setup.py $(shell find edge_reader -name '*.pyx' -o -name '*.pxd')

.PHONY: demo picture test lint simd-check soak clean

demo: .venv-demo/installed
	.venv-demo/bin/edge-reader demo

# Redraws the README's picture. Its captions need fonts-noto-cjk.
picture: .venv-demo/installed
	.venv-demo/bin/edge-reader demo --overlay docs && mv docs/edge-reader-demo.jpg docs/demo.jpg

test: .venv/installed
	.venv/bin/python -m pytest $(ARGS)

lint: .venv/installed
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy

simd-check: .venv/installed
	.venv/bin/python deploy/simd_check.py

soak: .venv/installed
	.venv/bin/python deploy/soak.py

# Both installs are editable: a change to Python code shows at once, and one to a kernel rebuilds it.
.venv-demo/installed: $(SOURCES)
	$(PYTHON) -m venv .venv-demo
	.venv-demo/bin/pip install --quiet --editable .
	touch $@

.venv/installed: $(SOURCES)
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet 'pip>=25.1'
	.venv/bin/pip install --quiet --editable '.[all]' --group test --group lint
	touch $@

clean:
	rm -rf .venv .venv-demo build dist
	find edge_reader -name '*.so' -delete

include deploy/deploy.mk
