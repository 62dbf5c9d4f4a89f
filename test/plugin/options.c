// Flags add up and replace the environment, and each mistake gets one line and a failing status.
// DEFINE: %{clang} = %clang -fplugin=%plugin -Rpass=weft -fno-caret-diagnostics -c %s -o %t.o

// RUN: env WEFT_SCOPE=second %{clang} 2>&1 | FileCheck %s --check-prefix=SECOND --implicit-check-not='{{ wove }}'
// RUN: env WEFT_SCOPE=none %{clang} -fplugin-arg-weft-scope=all -fplugin-arg-weft-scope=-first 2>&1 \
// RUN:   | FileCheck %s --check-prefix=SECOND --implicit-check-not='{{ wove }}'
// RUN: %{clang} -fplugin-arg-weft-scope=-first 2>&1 | FileCheck %s --check-prefix=SECOND --implicit-check-not='{{ wove }}'
// SECOND: wove second (exact)

// RUN: %{clang} -fplugin-arg-weft-light=-second -fplugin-arg-weft-calls=open 2>&1 | FileCheck %s --check-prefix=KINDS
// KINDS: wove first (light)
// KINDS: wove second (exact)
// KINDS: wove open (calls)

// A switch may be spelled as build systems do.
// RUN: for word in 1 ON yes True; do \
// RUN:   env WEFT_LIGHT=$word WEFT_WEAVE=$word %{clang} 2>&1 | grep 'second (light)' || exit; done
// RUN: env WEFT_LIGHT=OFF %{clang} 2>&1 | grep 'second (exact)'
// RUN: env WEFT_WEAVE=0 %{clang} 2>&1 | count 0

// RUN: not %{clang} -fplugin-arg-weft-scpoe=all 2>&1 | FileCheck %s --check-prefix=KEY
// KEY: error: weft: unknown option -fplugin-arg-weft-scpoe; the keys are scope, light, calls,
// RUN: not %{clang} -fplugin-arg-weft-scope 2>&1 | FileCheck %s --check-prefix=VALUE
// VALUE: error: weft: -fplugin-arg-weft-scope needs '=' and a value
// RUN: not env WEFT_GATE=jump %{clang} 2>&1 | FileCheck %s --check-prefix=GATE
// GATE: error: weft: gate=jump is not known; use patch or branch
// RUN: not %{clang} -fplugin-arg-weft-scope=program 2>&1 | FileCheck %s --check-prefix=TERM
// TERM: error: weft: scope: {{.*}}program
// RUN: not %{clang} -fplugin-arg-weft-calls=-open 2>&1 | FileCheck %s --check-prefix=CALLS
// CALLS: error: weft: calls: {{.*}}-open

// A rules file is a dependency of the object file.
// RUN: echo second > "%t rules" && %{clang} "-fplugin-arg-weft-scope=@%t rules" -MMD -MF %t.d 2>&1 \
// RUN:   | FileCheck %s --check-prefix=SECOND --implicit-check-not='{{ wove }}'
// RUN: FileCheck %s --check-prefix=DEPFILE < %t.d
// DEPFILE: .tmp\ rules

// The name in the source counts, whatever the symbol is.
int open(const char *path, int flags) __asm__("open64");

int first(void) { return 1; }
int second(void) { return open("", 0); }
