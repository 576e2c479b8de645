summary: A sanitizer for all that the project compiles
kind: tool
values: [address, undefined, thread, address+undefined]
aliases: {asan: address, ubsan: undefined, tsan: thread, asan+ubsan: address+undefined,
          undefined+address: address+undefined, "address,undefined": address+undefined}
traits:
  address: {flags: -g -fno-omit-frame-pointer -fsanitize=address}
  undefined: {flags: -g -fno-omit-frame-pointer -fsanitize=undefined -fno-sanitize-recover=all}
  thread: {flags: -g -fno-omit-frame-pointer -fsanitize=thread}
  address+undefined:
    flags: -g -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all
# Every compiler has its runtimes, so all the values share an image.
providers:
  apt:
    cases:
      # clang's runtimes run llvm-symbolizer to name a report's source lines.
      - {when: {clang: ">=7", clang.provider: apt}, packages: [llvm-@clang.major@]}
cases:
  # The distribution's addr2line may be too old for this clang's debug information.
  - when: {clang.provider: conda}
    setup: [ln -s /opt/conda/bin/@arch@-conda-linux-gnu-addr2line /usr/local/bin/addr2line]
steps:
  flags: "@sanitizer.flags@"
  sanitizer: true
  # Older runtimes crash where a kernel randomises addresses as widely as Ubuntu 24.04's does.
  fixed_addresses: true
  env: {UBSAN_OPTIONS: print_stacktrace=1, TSAN_OPTIONS: halt_on_error=1}
  options:
    meson: -Db_lundef=false  # clang leaves a library's runtime to the program
    bazel: [--test_env=ASAN_OPTIONS, --test_env=UBSAN_OPTIONS, --test_env=TSAN_OPTIONS]
check: |
  cat >main.c <<'END'
  #include <pthread.h>
  #include <stdlib.h>
  static volatile int shared = 2147483647;
  static void *write_it(void *unused) { shared = 0; return unused; }
  int main(int count, char **words) {
    pthread_t threads[2];
    char *volatile memory = malloc(1);
    char kind = count > 1 ? *words[1] : 0;
    if (kind == 'a') memory[1] = 0;
    if (kind == 'u') shared += count;
    for (int n = 0; kind == 't' && n < 2; n++) pthread_create(threads + n, NULL, write_it, NULL);
    for (int n = 0; kind == 't' && n < 2; n++) pthread_join(threads[n], NULL);
    free(memory);
    return 0;
  }
  END
  cc @sanitizer.flags@ -pthread main.c -o main
  run() { ASAN_OPTIONS=detect_leaks=0 setarch "$(uname -m)" -R ./main "$@"; }
  run
  for kind in $(tr + ' ' <<<@sanitizer@); do
    if run "$kind" 2>report; then exit 1; fi
    grep -E 'Sanitizer: (heap-buffer-overflow|data race)|runtime error' report
  done
rules:
  sanitizer-runtime:
    when:
      - {gcc: "7", gcc.provider: conda, sanitizer: any}
      - {icx: "2024", sanitizer: any}
    reason: "@compiler@ from conda-forge has no sanitizers"
    source: real compiles
  sanitizer-target:
    when:
      - {sanitizer: [address, thread, address+undefined], target: any}
      - {clang: any, sanitizer: any, target.cross: any}
      - {gcc: "<13", sanitizer: any, target: riscv64}
    reason: >-
      only gcc's undefined sanitizer is offered for target @target@, and for riscv64 only from gcc 13 on
    source: >-
      real runs, in which the others crash or stall under qemu, or find no leaks; the distribution
      has clang's runtimes only for the host
  sanitizer-python:
    when: {sanitizer: thread, compiler: "!=gcc", envgen.loads_into_python: true}
    reason: Python crashes when it is given the thread sanitizer of @compiler@; gcc's works
    source: a real run with clang 14
  sanitizer-glibc:
    when: {sanitizer: any, glibc: any}
    reason: a program with a sanitizer needs its runtime, and so does not run on an old system
    source: the libraries that manylinux allows
