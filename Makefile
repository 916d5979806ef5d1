# A front for CMake, which holds the real build.
.PHONY: all test clean

all:
	cmake -S . -B build -G Ninja -DGPUFARM_LOCAL_ONLY=OFF
	cmake --build build

test:
	scripts/test

clean:
	rm -rf build build-* dist
