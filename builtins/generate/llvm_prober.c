/* Asks libLLVM about intrinsics, one question for each line of standard input. Starting Clang for each would take hours.
 *
 *   llvm_prober describe    an intrinsic's name or declaration: its result and parameters
 *   llvm_prober verify      a module: whether it is valid
 *   llvm_prober PROCESSOR   a module: whether it also compiles
 *
 * An answer is whatever LLVM prints, and then a line that starts with "=> ". */

#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

/* LLVM's C interface is stable, and its headers are seldom installed. */
typedef void *Ref;
void LLVMInitializeAMDGPUTargetInfo(void), LLVMInitializeAMDGPUTarget(void);
void LLVMInitializeAMDGPUTargetMC(void), LLVMInitializeAMDGPUAsmPrinter(void);
int LLVMGetTargetFromTriple(const char *, Ref *, char **);
Ref LLVMCreateTargetMachine(Ref, const char *, const char *, const char *, int, int, int);
Ref LLVMCreateTargetDataLayout(Ref), LLVMContextCreate(void);
void LLVMSetModuleDataLayout(Ref, Ref), LLVMSetTarget(Ref, const char *), LLVMContextDispose(Ref);
Ref LLVMCreateMemoryBufferWithMemoryRangeCopy(const char *, size_t, const char *);
int LLVMParseIRInContext(Ref, Ref, Ref *, char **), LLVMVerifyModule(Ref, int, char **);
int LLVMTargetMachineEmitToMemoryBuffer(Ref, Ref, int, char **, Ref *);
Ref LLVMModuleCreateWithNameInContext(const char *, Ref), LLVMFloatTypeInContext(Ref), LLVMVectorType(Ref, unsigned);
unsigned LLVMLookupIntrinsicID(const char *, size_t), LLVMCountParams(Ref);
int LLVMIntrinsicIsOverloaded(unsigned);
Ref LLVMGetIntrinsicDeclaration(Ref, unsigned, Ref *, size_t), LLVMGlobalGetValueType(Ref), LLVMGetReturnType(Ref);
Ref LLVMGetFirstFunction(Ref), LLVMGetParam(Ref, unsigned), LLVMTypeOf(Ref), LLVMGetEnumAttributeAtIndex(Ref, unsigned, unsigned);
unsigned LLVMGetEnumAttributeKindForName(const char *, size_t);
char *LLVMPrintTypeToString(Ref);
void LLVMParseCommandLineOptions(int, const char *const *, const char *);
void LLVMInstallFatalErrorHandler(void (*)(const char *));

enum { MAX_OVERLOADS = 8, FIRST_MARKER = 100, OPTIMIZED = 2, POSITION_INDEPENDENT = 2, RETURN_STATUS = 2, OBJECT = 1 };
static const char TRIPLE[] = "amdgcn-amd-amdhsa";

static Ref parse(Ref context, const char *text) {
  Ref module, buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(text, strlen(text), "");
  char *message;
  return LLVMParseIRInContext(context, buffer, &module, &message) ? NULL : module;
}

/* The Nth overloaded type shows as <(100 + N) x float>. */
static Ref declare(Ref context, const char *name) {
  unsigned id = strchr(name, '@') ? 0 : LLVMLookupIntrinsicID(name, strlen(name));
  if (!id) return NULL;
  Ref markers[MAX_OVERLOADS], module = LLVMModuleCreateWithNameInContext("", context);
  for (int i = 0; i < MAX_OVERLOADS; i++) markers[i] = LLVMVectorType(LLVMFloatTypeInContext(context), FIRST_MARKER + i);
  return LLVMGetIntrinsicDeclaration(module, id, markers, LLVMIntrinsicIsOverloaded(id) ? MAX_OVERLOADS : 0);
}

static void describe(Ref context, const char *question) {
  unsigned immediate = LLVMGetEnumAttributeKindForName("immarg", 6);
  Ref module = strchr(question, '@') ? parse(context, question) : NULL;
  Ref function = module ? LLVMGetFirstFunction(module) : declare(context, question);
  if (!function) {
    puts("=> invalid");
    return;
  }
  printf("=> %s", LLVMPrintTypeToString(LLVMGetReturnType(LLVMGlobalGetValueType(function))));
  for (unsigned i = 0; i < LLVMCountParams(function); i++)
    printf("\t%s%s", LLVMGetEnumAttributeAtIndex(function, i + 1, immediate) ? "immarg " : "",
           LLVMPrintTypeToString(LLVMTypeOf(LLVMGetParam(function, i))));
  puts("");
}

static const char *compile(Ref context, Ref machine, const char *text) {
  Ref module = parse(context, text), object;
  char *message;
  if (!module) return "invalid";
  LLVMSetTarget(module, TRIPLE);
  if (!machine) return LLVMVerifyModule(module, RETURN_STATUS, &message) ? "invalid" : "builds";
  LLVMSetModuleDataLayout(module, LLVMCreateTargetDataLayout(machine));
  return LLVMTargetMachineEmitToMemoryBuffer(machine, module, OBJECT, &message, &object) ? "fails" : "builds";
}

static Ref machine_for(const char *processor) {
  LLVMInitializeAMDGPUTargetInfo(), LLVMInitializeAMDGPUTarget();
  LLVMInitializeAMDGPUTargetMC(), LLVMInitializeAMDGPUAsmPrinter();
  if (strstr(processor, "generic")) LLVMParseCommandLineOptions(2, (const char *[]){"", "-amdhsa-code-object-version=6"}, "");
  Ref target;
  char *message;
  LLVMGetTargetFromTriple(TRIPLE, &target, &message);
  Ref machine = LLVMCreateTargetMachine(target, TRIPLE, processor, "", OPTIMIZED, POSITION_INDEPENDENT, 0);
  /* The children inherit what LLVM sets up on first use. */
  compile(LLVMContextCreate(), machine, "define amdgpu_kernel void @warm() { ret void }");
  return machine;
}

static jmp_buf after_failure;

/* Leaving LLVM this way only leaks, and costs far less than a new process. */
static void on_fatal_error(const char *reason) {
  printf("error: %s\n", reason);
  longjmp(after_failure, 1);
}

static void answer(Ref machine, int describes, const char *question) {
  static const struct itimerval PATIENCE = {.it_value.tv_usec = 100000};
  setitimer(ITIMER_PROF, &PATIENCE, NULL);
  if (setjmp(after_failure)) {
    puts("=> fails");
    return;
  }
  Ref context = LLVMContextCreate();
  if (describes) describe(context, question);
  else printf("=> %s\n", compile(context, machine, question));
  LLVMContextDispose(context);
}

int main(int argc, char **argv) {
  if (argc != 2) return 2;
  int describes = !strcmp(argv[1], "describe");
  Ref machine = describes || !strcmp(argv[1], "verify") ? NULL : machine_for(argv[1]);
  char **lines = NULL, *line = NULL;
  size_t count = 0, room;
  for (; getline(&line, &room, stdin) > 0; line = NULL) {
    lines = realloc(lines, (count + 1) * sizeof *lines);
    lines[count++] = strtok(line, "\n");
  }
  setvbuf(stdout, NULL, _IOLBF, 0);
  dup2(STDOUT_FILENO, STDERR_FILENO);
  LLVMInstallFatalErrorHandler(on_fatal_error);

  /* Some calls crash LLVM or send it into a loop, so a child works until it dies and the next goes on from there. */
  size_t *next = mmap(NULL, sizeof *next, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  while (*next < count) {
    if (fork() == 0) {
      for (; *next < count; ++*next) answer(machine, describes, lines[*next]);
      _exit(0);
    }
    int status;
    wait(&status);
    if (*next == count) break;
    puts(WIFSIGNALED(status) && WTERMSIG(status) == SIGPROF ? "\n=> endless" : "\n=> fails");
    ++*next;
  }
}
