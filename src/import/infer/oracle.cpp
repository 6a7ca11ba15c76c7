// An LLVM 19 plugin that knows the answers: after each pass it prints each function that has changed, followed by a
// number for each of its arguments, blocks and instructions that stays with that very object for its life.

#include "llvm/Analysis/LazyCallGraph.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PassInstrumentation.h"
#include "llvm/IR/ValueMap.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Passes/PassPlugin.h"

using namespace llvm;

namespace {
// A value that replaces another does not inherit its number, and an entry goes when its value is deleted.
struct ForLife : ValueMapConfig<const Value *> {
  enum { FollowRAUW = false };
};
auto &numbers = *new ValueMap<const Value *, unsigned, ForLife>;
auto &printed = *new StringMap<std::string>;
unsigned count = 0;
const Function *ofLastLoop = nullptr;

void print(StringRef pass, const Function &function) {
  if (function.isDeclaration())
    return;
  std::string text;
  raw_string_ostream out(text);
  auto number = [&](const Value &value) { out << ' ' << numbers.insert({&value, ++count}).first->second; };
  out << function << "; ids";
  for (const Argument &argument : function.args())
    number(argument);
  for (const BasicBlock &block : function) {
    number(block);
    for (const Instruction &instruction : block)
      number(instruction);
  }
  if (std::exchange(printed[function.getName()], text) != text)
    errs() << "; after " << pass << " on " << function.getName() << '\n' << text << '\n';
}

void watch(PassBuilder &builder) {
  PassInstrumentationCallbacks &callbacks = *builder.getPassInstrumentationCallbacks();
  callbacks.registerBeforeNonSkippedPassCallback([](StringRef, Any unit) {
    if (auto loop = any_cast<const Loop *>(&unit))
      ofLastLoop = (*loop)->getHeader()->getParent();
    else
      ofLastLoop = nullptr;
  });
  callbacks.registerAfterPassInvalidatedCallback([](StringRef pass, const PreservedAnalyses &) {
    if (ofLastLoop)
      print(pass, *ofLastLoop);
  });
  callbacks.registerAfterPassCallback([](StringRef pass, Any unit, const PreservedAnalyses &) {
    if (auto module = any_cast<const Module *>(&unit))
      for (const Function &function : **module)
        print(pass, function);
    else if (auto component = any_cast<const LazyCallGraph::SCC *>(&unit))
      for (LazyCallGraph::Node &node : **component)
        print(pass, node.getFunction());
    else if (auto function = any_cast<const Function *>(&unit))
      print(pass, **function);
    else if (auto loop = any_cast<const Loop *>(&unit))
      print(pass, *(*loop)->getHeader()->getParent());
  });
}
} // namespace

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() { return {LLVM_PLUGIN_API_VERSION, "oracle", "1", watch}; }
