// RUN: compile --passes 'mem2reg,loop(licm)' --emit llvm
int total, most, data[8] = {3, 9, 4, 1, 5};

void sums(int n) {                 // CHECK: @sums
  int i = 0;
  do {                             // CHECK: do.body:
    total += data[i];              // CHECK-NOT: ptr @total
    if (data[i] > most) most = data[i];  // CHECK-NOT: load i32, ptr @most
  } while (++i < n);               // CHECK: do.end:
}                                  // CHECK: store {{.*}} @total

// The store must stay, for `p` may point at it; its load need not.
int watched(int *p, int n) {       // CHECK: @watched
  int seen = 0;
  for (int i = 0; i < n; i++) {    // CHECK: for.body:
    total++;                       // CHECK-NEXT: add
    seen += *p;                    // CHECK-NEXT: store {{.*}} @total
  }
  return seen;
}

// `p` may be null or point at a constant, where nothing is found.
void finds(int *p, int n) {        // CHECK: @finds
  for (int i = 0; i < n; i++)      // CHECK-NOT: ptr %p
    if (i == 77) *p = i;           // CHECK: if.then:
}                                  // CHECK-NEXT: store {{.*}} %p

int main() {
  sums(5);
  finds(0, 3);
  int seen = watched(&total, 2);
  putint(total * 10000 + most * 100 + seen);
}
// RUN: run --passes 'mem2reg,loop(licm)'
// CHECK: 240947
