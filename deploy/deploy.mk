# The offline bundle and the ARM check. They need Debian 12: wheels built on a newer system may not load on Bookworm.

ARCH ?= aarch64
DEPLOY_WORK ?= build/deploy
DEPLOY_TOOLS = $(DEPLOY_WORK)/tools
BUILD_NEEDS := $(shell sed -n 's/^requires = \[\(.*\)\]/\1/p' pyproject.toml | sed 's/", /" /g')
DEPLOY_READY := $(DEPLOY_TOOLS)/ready-$(firstword $(shell echo $(BUILD_NEEDS) | cksum))
DEPLOY_RUN = DEPLOY_WORK=$(DEPLOY_WORK) $(DEPLOY_TOOLS)/bin/python -m

# $(call apt-install,PACKAGES) asks for root only if one of them is missing.
apt-install = missing=$$(for p in $(1); do dpkg-query -Wf '$${Status}' $$p 2>/dev/null | grep -q 'ok installed' || echo $$p; done); \
	[ -z "$$missing" ] || { apt="$$([ $$(id -u) = 0 ] || echo sudo) apt-get -o DPkg::Lock::Timeout=600"; \
	$$apt update && $$apt install -y --no-install-recommends $$missing; }
compiler-for = $(if $(filter $(1),$(shell uname -m)),g++,g++-$(subst _,-,$(1))-linux-gnu)

.PHONY: arm-check arm-python bundle bundle-check

arm-check: $(DEPLOY_READY) ## Build the aarch64 wheels and test finding, reading, layout and video under qemu
	@$(call apt-install,mmdebstrap qemu-user $(call compiler-for,aarch64) $(call compiler-for,x86_64))
	$(DEPLOY_RUN) deploy.arm_check $(RELEASES) --tests $(TESTS)

arm-python: $(DEPLOY_READY) ## Install the checkout and the peers on emulated ARM, for `bench --instructions`
	@$(call apt-install,mmdebstrap qemu-user gcc $(call compiler-for,aarch64))
	$(DEPLOY_RUN) deploy.arm_python

bundle: $(DEPLOY_READY) ## Build the offline installer in dist/, for ARCH=aarch64 or x86_64
	@$(call apt-install,mmdebstrap $(call compiler-for,$(ARCH)))
	$(DEPLOY_RUN) deploy.bundle $(ARCH)

bundle-check: $(DEPLOY_READY) ## Install, run and upgrade the x86-64 bundle with no network
	@$(call apt-install,mmdebstrap g++ iproute2 strace systemd)
	$(DEPLOY_RUN) deploy.bundle_check

$(DEPLOY_READY):
	@python3 -c 'import ensurepip' 2>/dev/null || { $(call apt-install,python3-venv); }
	python3 -m venv --clear $(DEPLOY_TOOLS)
	$(DEPLOY_TOOLS)/bin/python -m pip install -q build 'numpy>=2,<3' uv wheel $(BUILD_NEEDS)
	touch $@
