static int twice(int x) { return x + x; }
int sum(int n) {
  int s = 0;
  for (int i = 0; i < n; i++) s += twice(i);
  return s;
}
