// Traces from two hosts share one time line, and every view tells the hosts apart.
// RUN: %weft_cc %s -o %t && %fresh && mkdir east west
// RUN: env WEFT=trace:dir=west %t && env WEFT=trace:dir=east %t again
// RUN: %clangxx -std=c++20 -I%root %S/Inputs/move_to_host.cpp %reader -o move
// RUN: ./move west/*.weft west 900000000000000 && ./move east/*.weft east 0

// RUN: trace-dump east west | FileCheck %s
// CHECK:      # DURATION HOST TID FUNCTION
// CHECK-NEXT: west [[#]] | main() {
// CHECK-NEXT: west [[#]] |   serve()
// CHECK-NEXT: west [[#]] | }
// CHECK-NEXT: east [[#]] | main() {
// CHECK-NEXT: east [[#]] |   serve() x 2

// RUN: trace-dump report --format=csv east west | grep '^serve,3,'
// RUN: trace-dump report --format=csv --by thread east west | grep ',east,serve,2,'
// RUN: trace-dump stack --all east west | grep '^thread .* on west, '
// RUN: trace-dump export --format=jsonl east west | grep -c '^{"host": "east", .*"serve"' | grep -x 2
// RUN: trace-dump export --format=csv east west | grep -c ',serve,.*,east,' | grep -x 2

// Both had pid 1, as in containers.
// RUN: trace-dump export --format=chrome east west | grep -F '(pid 1 on east)'

void serve(void) {}

int main(int argc, char **argv) {
  for (int request = 0; request < argc; ++request)
    serve();
}
