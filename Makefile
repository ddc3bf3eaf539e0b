# The front door. CMake does the work.
BUILD ?= build
JOBS ?= $(shell nproc)
CONFIGURE = cmake -S . -B $(BUILD) -G Ninja

.PHONY: all clean
all:
	$(CONFIGURE) >/dev/null
	cmake --build $(BUILD) -j $(JOBS) --target frameshave

clean:
	rm -rf $(BUILD)
