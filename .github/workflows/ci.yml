name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - name: Install the oldest Rust that Pome supports
        run: |
          rustup toolchain install 1.95 --profile minimal --component clippy,rustfmt --target x86_64-unknown-none,x86_64-pc-windows-msvc
          rustup default 1.95
      - run: .ci/run
      - run: cargo xtask test an_install_from_git -- --ignored
      - name: Keep the screenshots and logs of failed tests
        if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: evidence
          path: |
            target/qemu-tests/*/
            target/tmp/*/

  laptops:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    env:
      POME_CC: clang
      POME_CXX: clang++
    steps:
      - uses: actions/checkout@v4
      - name: Install the oldest Rust that Pome supports
        run: |
          rustup toolchain install 1.95 --profile minimal --target x86_64-unknown-none
          rustup default 1.95
      - name: Install QEMU on macOS
        if: runner.os == 'macOS'
        run: brew install qemu
      - name: Install QEMU on Windows
        if: runner.os == 'Windows'
        run: |
          choco install --yes --no-progress qemu
          printf '%s\n' 'C:\Program Files\qemu' >> "$GITHUB_PATH"
      - run: cargo xtask doctor
      - run: cargo test --package=xtask --package=pome-{build,cli,harness,mkimage,scenario}
      - run: cargo xtask test tests/scenarios examples/bricks/
      - run: echo poweroff | cargo xtask run --headless snake --play --auto --turbo --once --size 8x8
