// group: selects the libraries' functions of one kind, and no namesake of the program's.
// RUN: %weft_cxx -O2 -D_FORTIFY_SOURCE=2 -D_FILE_OFFSET_BITS=64 --weft-calls=group:alloc,group:io,group:lock %s -o %t
// RUN: env WEFT=log:group:alloc %t 2>&1 | FileCheck %s --check-prefix=ALLOC --implicit-check-not='() {'
// RUN: env WEFT='log:group:io&!returns:FILE *' %t 2>&1 | FileCheck %s --check-prefix=IO --implicit-check-not='() {'
// RUN: env WEFT=log:group:lock %t 2>&1 | FileCheck %s --check-prefix=LOCK --implicit-check-not='() {'
// ALLOC: malloc() {
// ALLOC: free() {
// ALLOC: operator new() {
// ALLOC: operator delete() {
// IO: fprintf() {
// IO: fclose() {
// LOCK: pthread_mutex_lock() {
// LOCK: pthread_mutex_unlock() {
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <new>

int write(int value) { return value; }

int main() {
  std::free(std::malloc(1));
  int *number = new int;
  delete new (number) int(1);
  FILE *file = std::fopen("/dev/null", "w");
  std::fprintf(file, "%d", write(1));
  std::fclose(file);
  std::mutex mutex;
  const std::lock_guard<std::mutex> lock(mutex);
}
