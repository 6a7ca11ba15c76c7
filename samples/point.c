// mem2reg cannot promote a struct, but sroa splits it up.
struct point { int x, y; };

int distance(int x, int y) {
  struct point p = {x, y};
  if (p.x < 0) p.x = -p.x;
  if (p.y < 0) p.y = -p.y;
  return p.x + p.y;
}

int main() {
  putint(distance(-3, 4));
  putch(10);
  return 0;
}
