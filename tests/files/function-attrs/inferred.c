// RUN: compile --passes inferattrs,mem2reg,function-attrs --emit llvm
int cell, *kept;
const int table[2] = {1, 2};
volatile int port;
void unknown(void);
// CHECK: @computes(i32 %i) readnone willreturn norecurse {
int computes(int i) { int a[2] = {i, table[i]}; return a[i]; }
// CHECK: @reads_global() readonly willreturn norecurse {
int reads_global(void) { return cell + computes(0); }
// CHECK: @sums(ptr %p, i32 %n) readonly inaccessiblemem_or_argmemonly norecurse "nocapture" {
int sums(int *p, int n) { int s = 0; while (n--) s += *p++; return s; }
// CHECK: @passes_global() readonly norecurse {
int passes_global(void) { return sums(&cell, 1); }
// CHECK: @keeps(ptr %p) writeonly willreturn norecurse {
void keeps(int *p) { kept = p; }
// CHECK: @gives_back(ptr %p) readnone willreturn norecurse {
int *gives_back(int *p) { return p + 1; }
// CHECK: @follows(ptr %p) willreturn norecurse "nocapture" {
void follows(int **p) { **p = 1; }
// CHECK: @prints(i32 %n) inaccessiblemem_or_argmemonly willreturn norecurse {
void prints(int n) { putint(n); }
// CHECK: @polls() willreturn norecurse {
int polls(void) { return port; }
// CHECK: @recurses(i32 %n) readnone {
int recurses(int n) { return n ? recurses(n - 1) : 0; }
// CHECK: @strays(ptr %p, i32 %n) writeonly "nocapture" {
void strays(int *p, int n) { *p = n; if (n) strays(&cell, n - 1); }
// CHECK: @calls_out() {
void calls_out(void) { unknown(); }
// CHECK: declare void @putint(i32) inaccessiblemem_or_argmemonly willreturn norecurse
