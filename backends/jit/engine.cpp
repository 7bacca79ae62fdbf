#include "backends/jit/engine.hpp"

#include <llvm/ExecutionEngine/Orc/CompileUtils.h>
#include <llvm/ExecutionEngine/Orc/LLJIT.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/TargetSelect.h>

#include "algebra/error.hpp"

namespace ricci::core::jit {
namespace {

void check(llvm::Error error) {
  if (error) {
    fail(ErrorKind::device, "the JIT failed: {}", llvm::toString(std::move(error)));
  }
}

template <class T>
T checked(llvm::Expected<T> result) {
  check(result.takeError());
  return std::move(*result);
}

class LinkedCode final : public NativeCode {
 public:
  LinkedCode(std::shared_ptr<Engine> engine, llvm::orc::ResourceTrackerSP memory, std::size_t bytes)
      : engine_(std::move(engine)), memory_(std::move(memory)), bytes_(bytes) {}
  LinkedCode(const LinkedCode&) = delete;
  LinkedCode& operator=(const LinkedCode&) = delete;
  ~LinkedCode() override { llvm::consumeError(memory_->remove()); }

  void set_address(void* address) { address_ = address; }
  [[nodiscard]] void* address() const override { return address_; }
  [[nodiscard]] std::size_t bytes() const override { return bytes_; }

 private:
  std::shared_ptr<Engine> engine_;
  llvm::orc::ResourceTrackerSP memory_;
  std::size_t bytes_;
  void* address_ = nullptr;
};

void verify(const llvm::Function& function) {
  std::string faults;
  llvm::raw_string_ostream stream(faults);
  if (llvm::verifyFunction(function, &stream)) {
    fail(ErrorKind::device, "the JIT wrote invalid code: {}", faults);
  }
}

}  // namespace

Engine::Engine() {
  static const bool lacks_target = llvm::InitializeNativeTarget() || llvm::InitializeNativeTargetAsmPrinter();
  if (lacks_target) {
    fail(ErrorKind::device, "LLVM cannot compile for this CPU");
  }
  auto host = checked(llvm::orc::JITTargetMachineBuilder::detectHost());
  host.getOptions().AllowFPOpFusion = llvm::FPOpFusion::Strict;
  // Constants then lie within reach of the code, and need no register for their address.
  host.setCodeModel(llvm::CodeModel::Small).setRelocationModel(llvm::Reloc::PIC_);
  machine_ = checked(host.createTargetMachine());
  if (machine_->getTargetTriple().isX86()) {
    const llvm::MCSubtargetInfo& cpu = *machine_->getMCSubtargetInfo();
    vector_bytes_ = cpu.checkFeatures("+avx") ? 32 : vector_bytes_;
    vector_bytes_ = cpu.checkFeatures("+avx512f") ? 64 : vector_bytes_;
  }
  linker_ = checked(llvm::orc::LLJITBuilder()
                        .setJITTargetMachineBuilder(std::move(host))
                        .setPlatformSetUp(llvm::orc::setUpInactivePlatform)
                        .create());
  linker_->getExecutionSession().setErrorReporter(llvm::consumeError);  // The lookup fails as well.
}

Engine::~Engine() = default;

std::unique_ptr<const NativeCode> Engine::compile(const Emitter& emit) {
  const std::lock_guard lock(mutex_);
  llvm::LLVMContext context;
  context.setDiscardValueNames(true);
  llvm::Module module("ricci", context);
  module.setDataLayout(machine_->createDataLayout());
  const std::string name = fmt::format("ricci_{}", functions_++);
  llvm::Function& function = *emit(module);
  function.setName(name);
  function.setDoesNotThrow();
  verify(function);
  std::unique_ptr<llvm::MemoryBuffer> object = checked(llvm::orc::SimpleCompiler(*machine_)(module));

  // Instructions and constants each begin a page.
  const std::size_t page = llvm::sys::Process::getPageSizeEstimate();
  const llvm::orc::ResourceTrackerSP memory = linker_->getMainJITDylib().createResourceTracker();
  auto code = std::make_unique<LinkedCode>(shared_from_this(), memory,
                                           llvm::alignTo(object->getBufferSize(), page) + page);
  check(linker_->addObjectFile(memory, std::move(object)));
  code->set_address(checked(linker_->lookup(name)).toPtr<void*>());
  return code;
}

}  // namespace ricci::core::jit
