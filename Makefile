# A front for CMake, which holds the real build.
.PHONY: all test clean

all: build/build.ninja
	cmake --build build

build/build.ninja:
	cmake -S . -B build -G Ninja

test:
	scripts/test

clean:
	rm -rf build build-* dist
