// A pass for LLVM 19 that turns `x * 8` into `x << 3`. docs/llvm.md builds it and steps through it.
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Passes/PassPlugin.h"
using namespace llvm;

struct MulToShift : PassInfoMixin<MulToShift> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &Analyses) {
    auto &Remarks = Analyses.getResult<OptimizationRemarkEmitterAnalysis>(F);
    bool Changed = false;
    for (Instruction &I : make_early_inc_range(instructions(F))) {
      auto *Factor = I.getOpcode() == Instruction::Mul ? dyn_cast<ConstantInt>(I.getOperand(1)) : nullptr;
      if (!Factor)
        continue;
      if (!Factor->getValue().isPowerOf2()) {
        Remarks.emit(OptimizationRemarkMissed("mul-to-shift", "Kept", &I) << "the factor is no power of two");
        continue;
      }
      Remarks.emit(OptimizationRemark("mul-to-shift", "Shifted", &I) << "this product is now a shift");
      I.replaceAllUsesWith(IRBuilder<>(&I).CreateShl(I.getOperand(0), Factor->getValue().logBase2(), "shift"));
      I.eraseFromParent();
      Changed = true;
    }
    return Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }
};

static void registerPass(PassBuilder &Builder) {
  // For clang: first in the pipeline, since instcombine would make this shift too.
  Builder.registerPipelineStartEPCallback([](ModulePassManager &Passes, OptimizationLevel) {
    Passes.addPass(createModuleToFunctionPassAdaptor(MulToShift()));
  });
  // For opt: by name.
  Builder.registerPipelineParsingCallback([](StringRef Name, FunctionPassManager &Passes, auto) {
    if (Name == "mul-to-shift")
      Passes.addPass(MulToShift());
    return Name == "mul-to-shift";
  });
}

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "MulToShift", "1", registerPass};
}
