#include <atomic>
#include <stdexcept>
#include <vector>
std::atomic<int> calls;
int total(int n) {
  std::vector<int> squares;
  for (int i = 0; i < n; i++) squares.push_back(i * i);
  calls++;
  try { return squares.at(3); } catch (const std::out_of_range &) { return -1; }
}
