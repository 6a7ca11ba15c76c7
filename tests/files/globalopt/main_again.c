// RUN: run
// STATUS: 3
static int calls;
int main() { return ++calls < 3 ? main() : calls; }
