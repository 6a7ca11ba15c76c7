// RUN: compile --passes sroa --emit llvm
struct point { int x; char tag; double y; };
union word { float f; unsigned u; unsigned char bytes[4]; };

double copies(int x, struct point *out) {  // CHECK: @copies
  struct point a = {x, 1}, b = a;          // CHECK-NOT: alloca
  if (x) b.y = 2.5;                        // CHECK: phi double
  *out = b;
  return b.y + a.x;
}
int puns(float f) {                        // CHECK: @puns
  union word w = {f};                      // CHECK-NOT: alloca
  w.bytes[0] = 7;
  return w.u;
}
int passed(struct point p) {               // CHECK: @passed
  int scalar = 1, *pointers[1] = {&scalar}; // CHECK-NOT: alloca
  return p.x + p.tag + *pointers[0];
}
int stays(int i) {                         // CHECK: @stays
  int indexed[2] = {5, 6};                 // CHECK: %indexed = alloca
  struct point lent;                       // CHECK: %lent = alloca
  volatile int device[1] = {1};            // CHECK: %device = alloca
  copies(3, &lent);
  return indexed[i] + passed(lent) + device[0];
}
int main() {
  struct point p;
  putf("%g %x %d\n", copies(4, &p), puns(1.0f), stays(1));
}
// RUN: run --passes sroa
// CHECK: 6.5 3f800007 12
