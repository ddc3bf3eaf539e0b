# The front door. CMake does the work.
BUILD ?= build
JOBS ?= $(shell nproc)
CMAKE_FLAGS ?=
PREFIX ?= /usr/local
# Not every shell expands the ~ in PREFIX=~/somewhere.
override PREFIX := $(patsubst ~/%,$(HOME)/%,$(PREFIX))
CONFIGURE = cmake -S . -B $(BUILD) -G Ninja --log-level=WARNING $(CMAKE_FLAGS)
SOURCES = $(shell find src tests bench -name '*.[ch]')

.PHONY: all demo install uninstall package test windows test-windows test-arm lint format bench clean

all:
	scripts/install-packages build
	$(CONFIGURE)
	cmake --build $(BUILD) -j $(JOBS) --target programs

demo: all
	$(BUILD)/frameshave demo

# DESTDIR, if it is set, goes before PREFIX. CMake makes folders by the umask, which could shut other users out.
install: all
	umask 022 && cmake --install $(BUILD) --strip --prefix "$(PREFIX)" >/dev/null
	@rm $(BUILD)/install_manifest.txt # left by sudo, it would stop the next install

uninstall:
	scripts/uninstall "$(DESTDIR)$(PREFIX)"

package: all
	scripts/install-packages package
	cd $(BUILD) && umask 022 && cpack

test:
	scripts/install-packages build test
	$(CONFIGURE) -DFRAMESHAVE_TESTS=ON
	cmake --build $(BUILD) -j $(JOBS)
	ctest --test-dir $(BUILD) -j $(JOBS) --output-on-failure

windows:
	scripts/install-packages build windows
	scripts/cross windows $(JOBS) frameshave
	cd build-windows && cpack

test-windows test-arm: test-%:
	scripts/install-packages build test $* $*-test
	$(CONFIGURE) -DFRAMESHAVE_TESTS=ON
	cmake --build $(BUILD) -j $(JOBS) --target cross_tests
	scripts/cross $* $(JOBS) cross_tests
	tests/cross/run $(BUILD) build-$* $(JOBS)

# BENCH holds the words for bench/run, such as `all` or `games --jaffarplus PROGRAM`.
bench: all
	scripts/install-packages bench
	cmake --build $(BUILD) -j $(JOBS) --target libretro-bare
	bench/run --build $(BUILD) $(BENCH)

lint:
	scripts/install-packages build test lint
	$(CONFIGURE) -DFRAMESHAVE_TESTS=ON
	@clang-format --dry-run --Werror $(SOURCES)
	run-clang-tidy -quiet -j $(JOBS) -p $(BUILD) -extra-arg=-Qunused-arguments '/(src|tests|bench)/'

format:
	@clang-format -i $(SOURCES)

clean:
	rm -rf $(BUILD) build-windows build-arm
