// Prints a line for each processor of both architectures: its name, then every feature that LLVM gives it.
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include <cstdio>

extern "C" void LLVMInitializeAMDGPUTargetInfo();
extern "C" void LLVMInitializeAMDGPUTargetMC();

int main() {
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTargetMC();
  for (const char *name : {"amdgcn-amd-amdhsa", "r600--"}) {
    std::string error;
    llvm::Triple triple(name);
    const llvm::Target *target = llvm::TargetRegistry::lookupTarget(triple, error);
    for (auto &processor : target->createMCSubtargetInfo(triple, "", "")->getAllProcessorDescriptions()) {
      llvm::MCSubtargetInfo *info = target->createMCSubtargetInfo(triple, processor.Key, "");
      printf("%s", processor.Key);
      for (auto &feature : info->getAllProcessorFeatures())
        if (info->getFeatureBits()[feature.Value])
          printf(" %s", feature.Key);
      printf("\n");
    }
  }
}
