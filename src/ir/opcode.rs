//! One row for each opcode of all three levels. The selection DAG keeps the IR's arithmetic, loads, stores and
//! branches, and adds its own call. ARM opcodes are in capitals; each is its mnemonic unless marked as a pseudo.

const NONE: u16 = 0;
/// A global, function, argument, block, variable or frame slot: a node, but not an instruction.
const ENTITY: u16 = 1;
const TERMINATOR: u16 = 1 << 1;
const READS: u16 = 1 << 2;
const WRITES: u16 = 1 << 3;
const COMMUTES: u16 = 1 << 4;
const INT_BINARY: u16 = 1 << 5;
const FLOAT_BINARY: u16 = 1 << 6;
const CAST: u16 = 1 << 7;
const ARM: u16 = 1 << 8;
/// Each result must share a register with the operand in the same position.
const TIED: u16 = 1 << 9;
/// Clobbers every register that the AAPCS lets a callee clobber.
const CALL: u16 = 1 << 10;

macro_rules! opcodes {
    ($($(#[$comment:meta])* $op:ident $name:literal $properties:expr;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Op { $($(#[$comment])* $op),* }

        const TABLE: &[(Op, &str, u16)] = &[$((Op::$op, $name, $properties)),*];
    };
}

opcodes! {
    /// `[initialiser]`, or no operand if it is defined elsewhere. `Detail::Type` is the type of its contents.
    Global "global" ENTITY;
    /// Holds arguments, locals and blocks; with no blocks it is a declaration. Has `Detail::Function`.
    Function "function" ENTITY;
    Argument "argument" ENTITY;
    Block "block" ENTITY;
    /// A name with many definitions. With `Detail::Register` it lives in that register.
    Variable "variable" ENTITY;
    /// Stack memory, standing for its own address. Has `Detail::Slot`.
    Slot "slot" ENTITY;

    Add "add" INT_BINARY | COMMUTES;
    Sub "sub" INT_BINARY;
    Mul "mul" INT_BINARY | COMMUTES;
    SDiv "sdiv" INT_BINARY;
    UDiv "udiv" INT_BINARY;
    SRem "srem" INT_BINARY;
    URem "urem" INT_BINARY;
    Shl "shl" INT_BINARY;
    LShr "lshr" INT_BINARY;
    AShr "ashr" INT_BINARY;
    And "and" INT_BINARY | COMMUTES;
    Or "or" INT_BINARY | COMMUTES;
    Xor "xor" INT_BINARY | COMMUTES;
    FAdd "fadd" FLOAT_BINARY | COMMUTES;
    FSub "fsub" FLOAT_BINARY;
    FMul "fmul" FLOAT_BINARY | COMMUTES;
    FDiv "fdiv" FLOAT_BINARY;
    FRem "frem" FLOAT_BINARY;
    FNeg "fneg" NONE;
    /// `[left, right]`, with `Detail::IntCompare`.
    ICmp "icmp" NONE;
    /// `[left, right]`, with `Detail::FloatCompare`.
    FCmp "fcmp" NONE;
    Trunc "trunc" CAST;
    ZExt "zext" CAST;
    SExt "sext" CAST;
    FpTrunc "fptrunc" CAST;
    FpExt "fpext" CAST;
    FpToSi "fptosi" CAST;
    FpToUi "fptoui" CAST;
    SiToFp "sitofp" CAST;
    UiToFp "uitofp" CAST;
    PtrToInt "ptrtoint" CAST;
    IntToPtr "inttoptr" CAST;
    Bitcast "bitcast" CAST;
    Freeze "freeze" NONE;
    /// `[condition, if true, if false]`
    Select "select" NONE;
    /// `[aggregate, index...]`, with `i32` constants for indices.
    ExtractValue "extractvalue" NONE;
    /// `[aggregate, member, index...]`, with `i32` constants for indices.
    InsertValue "insertvalue" NONE;
    /// `[vector, index]`
    ExtractElement "extractelement" NONE;
    /// `[vector, element, index]`
    InsertElement "insertelement" NONE;
    /// `[first, second, mask]`. The mask is a constant vector of `i32` indices into the two, laid end to end.
    ShuffleVector "shufflevector" NONE;
    /// `[value, predecessor]` for each incoming edge.
    Phi "phi" NONE;
    /// `[source]`. Most are written to a variable.
    Copy "copy" NONE;
    /// `[]` or `[count]`. `Detail::Type` is the type allocated.
    Alloca "alloca" NONE;
    /// `[address]`. In the DAG, `Detail::Type` is a narrower type in memory, which is zero-extended.
    Load "load" READS;
    /// `[value, address]`. In the DAG, `Detail::Type` is a narrower type in memory.
    Store "store" WRITES;
    /// `[base, index...]`. `Detail::Type` is the type that the first index steps over.
    GetElementPtr "getelementptr" NONE;
    /// `[callee, argument...]`. `Detail::Type` is the function type that the call assumes. On a `memset`, `memcpy` or
    /// `memmove`, an alignment is that of all its pointers.
    Call "call" READS | WRITES;
    /// `[target]`, or `[condition, if true, if false]`.
    Br "br" TERMINATOR;
    /// `[value, default]`, then `[constant, target]` for each case.
    Switch "switch" TERMINATOR;
    /// `[]` or `[value]`
    Ret "ret" TERMINATOR;
    Unreachable "unreachable" TERMINATOR;
    /// A line of the input that is not understood, with whatever it names as operands. Has `Detail::Opaque`.
    Opaque "opaque" READS | WRITES;
    /// The same at the end of a block, with an edge to each block that it names.
    OpaqueExit "opaque.exit" READS | WRITES | TERMINATOR;

    /// `[callee, argument...]`, with each argument pinned to its register. The others are already on the stack.
    /// Each result comes back in the first free register of its kind.
    DagCall "dag.call" READS | WRITES | CALL;
    /// `[double]` or `[i64]`, giving its low and high words.
    DagSplit "dag.split" NONE;
    /// `[low, high]`, giving the `double` or `i64` that has those words.
    DagPair "dag.pair" NONE;
    /// `[element...]`, giving the vector of them.
    DagVector "dag.vector" NONE;
    /// `[left, right]`, giving the low and high words of their product as unsigned numbers; or
    /// `[low, high, left, right]`, which adds the product to those words.
    DagWideMul "dag.umul" NONE;
    /// The same for signed numbers.
    DagSignedWideMul "dag.smul" NONE;
    /// `[left, right]`, giving just the high word of their product as signed numbers.
    DagSignedHighMul "dag.smulh" NONE;
    /// `[argument...]`, with `Detail::Intrinsic`: what was a call of one of LLVM's own functions that has no effect.
    /// One that reports overflow has two results. The flag that makes an edge case poison may be left out.
    DagIntrinsic "dag.intrinsic" NONE;
    /// The stack pointer, as the chain leaves it.
    DagReadSp "dag.read_sp" READS;
    /// `[address]`: moves the stack pointer there, and the outgoing area with it.
    DagWriteSp "dag.write_sp" WRITES;
    /// Stops the program.
    DagTrap "dag.trap" WRITES;

    /// Pseudo: any 32-bit constant, as `mov`, `mvn`, `movw`, or `movw` and `movt`.
    ArmConst "MOV32" ARM;
    /// Pseudo: the address of a global or function, relative to `pc`.
    ArmAddress "ADDR" ARM;
    /// Pseudo: `[if false, if true, flags]`, as a predicated `mov` or `vmov`.
    ArmMovIf "MOVIF" ARM | TIED;
    ArmMvn "MVN" ARM;
    ArmAdd "ADD" ARM;
    ArmSub "SUB" ARM;
    ArmRsb "RSB" ARM;
    /// `[left, right, flags]`: adds the carry flag too.
    ArmAdc "ADC" ARM;
    /// `[left, right, flags]`: subtracts 1 more if the carry flag is clear.
    ArmSbc "SBC" ARM;
    /// `[left, right, flags]`, giving the flags of that `sbc`. Its other result goes to a register that nothing reads.
    ArmSbcs "SBCS" ARM;
    /// These four write the flags, then their result.
    ArmAdds "ADDS" ARM;
    ArmSubs "SUBS" ARM;
    ArmAnds "ANDS" ARM;
    ArmOrrs "ORRS" ARM;
    ArmAnd "AND" ARM;
    ArmBic "BIC" ARM;
    ArmOrr "ORR" ARM;
    ArmEor "EOR" ARM;
    ArmLsl "LSL" ARM;
    ArmLsr "LSR" ARM;
    ArmAsr "ASR" ARM;
    ArmRor "ROR" ARM;
    ArmClz "CLZ" ARM;
    ArmRbit "RBIT" ARM;
    ArmRev "REV" ARM;
    /// `[value, lowest bit, width]`
    ArmUbfx "UBFX" ARM;
    ArmSbfx "SBFX" ARM;
    ArmMul "MUL" ARM;
    /// Gives the low word of the product, then the high.
    ArmUmull "UMULL" ARM;
    ArmSmull "SMULL" ARM;
    /// `[low, high, left, right]`: adds the whole product to those words.
    ArmUmlal "UMLAL" ARM | TIED;
    ArmSmlal "SMLAL" ARM | TIED;
    /// The high word of a signed product.
    ArmSmmul "SMMUL" ARM;
    /// `[left, right, addend]`
    ArmSmmla "SMMLA" ARM;
    ArmMla "MLA" ARM;
    ArmMls "MLS" ARM;
    ArmSdiv "SDIV" ARM;
    ArmUdiv "UDIV" ARM;
    ArmSxtb "SXTB" ARM;
    ArmSxth "SXTH" ARM;
    ArmUxth "UXTH" ARM;
    ArmCmp "CMP" ARM;
    ArmCmn "CMN" ARM;
    ArmTst "TST" ARM;
    /// `[base, offset]`, as for every load.
    ArmLdr "LDR" ARM | READS;
    ArmLdrb "LDRB" ARM | READS;
    ArmLdrh "LDRH" ARM | READS;
    ArmLdrsb "LDRSB" ARM | READS;
    ArmLdrsh "LDRSH" ARM | READS;
    ArmVldr "VLDR" ARM | READS;
    /// `[value, base, offset]`, as for every store.
    ArmStr "STR" ARM | WRITES;
    ArmStrb "STRB" ARM | WRITES;
    ArmStrh "STRH" ARM | WRITES;
    ArmVstr "VSTR" ARM | WRITES;
    /// A float immediate, or a move between core and VFP registers.
    ArmVmov "VMOV" ARM;
    ArmVadd "VADD" ARM;
    ArmVsub "VSUB" ARM;
    ArmVmul "VMUL" ARM;
    ArmVdiv "VDIV" ARM;
    ArmVneg "VNEG" ARM;
    ArmVabs "VABS" ARM;
    ArmVsqrt "VSQRT" ARM;
    /// `[addend, left, right]`, rounded once.
    ArmVfma "VFMA" ARM | TIED;
    /// The same, but the product is rounded too.
    ArmVmla "VMLA" ARM | TIED;
    /// Pseudo: `vcmp`, then `vmrs` to bring its flags over from the VFP.
    ArmVcmp "VCMP" ARM;
    /// Between single and double precision.
    ArmVcvt "VCVT" ARM;
    ArmVcvtToSigned "VCVT.TO.S32" ARM;
    ArmVcvtToUnsigned "VCVT.TO.U32" ARM;
    ArmVcvtFromSigned "VCVT.FROM.S32" ARM;
    ArmVcvtFromUnsigned "VCVT.FROM.U32" ARM;
    ArmPush "PUSH" ARM | WRITES;
    ArmPop "POP" ARM | READS | WRITES;
    ArmVpush "VPUSH" ARM | WRITES;
    ArmVpop "VPOP" ARM | READS | WRITES;
    /// Pseudo: `mov` from `sp`.
    ArmReadSp "MOV.FROM.SP" ARM | READS;
    /// Pseudo: `[address]`, as `mov` to `sp`.
    ArmWriteSp "MOV.TO.SP" ARM | WRITES;
    /// Pseudo: a `udf` that does not end its block.
    ArmTrap "TRAP" ARM | WRITES;
    /// `[callee]`: `bl`, or `blx` through a register.
    ArmCall "BL" ARM | READS | WRITES | CALL;
    /// `[target]`, or, with a condition, `[flags, if true, if false]`.
    ArmB "B" ARM | TERMINATOR;
    /// Pseudo: `[flags, index, default, target...]`, a jump table. It goes to the default if its condition fails.
    ArmTable "TABLE" ARM | TERMINATOR;
    /// Pseudo: `bx lr`, or a `pop` of the registers that it defines, `pc` last. With `Flags::PREDICATED` it
    /// has one more input, the block to go on to if its condition fails.
    ArmRet "RET" ARM | TERMINATOR;
    /// Pseudo: `[callee]`, as `b`, or `bx` through a register. It can be predicated as `RET` can.
    ArmTailCall "TAIL" ARM | READS | WRITES | TERMINATOR;
    ArmUdf "UDF" ARM | TERMINATOR;
}

impl Op {
    pub fn name(self) -> &'static str {
        TABLE[self as usize].1
    }

    pub fn from_name(name: &str) -> Option<Op> {
        TABLE.iter().find(|row| row.1 == name).map(|row| row.0)
    }

    fn has(self, properties: u16) -> bool {
        TABLE[self as usize].2 & properties != 0
    }

    pub fn is_instruction(self) -> bool {
        !self.has(ENTITY)
    }

    pub fn is_terminator(self) -> bool {
        self.has(TERMINATOR)
    }

    pub fn reads_memory(self) -> bool {
        self.has(READS)
    }

    pub fn writes_memory(self) -> bool {
        self.has(WRITES)
    }

    pub fn commutes(self) -> bool {
        self.has(COMMUTES)
    }

    pub fn is_int_binary(self) -> bool {
        self.has(INT_BINARY)
    }

    pub fn is_float_binary(self) -> bool {
        self.has(FLOAT_BINARY)
    }

    pub fn is_cast(self) -> bool {
        self.has(CAST)
    }

    pub fn is_arm(self) -> bool {
        self.has(ARM)
    }

    /// Whether only the selection DAG has it.
    pub fn is_dag(self) -> bool {
        self.name().starts_with("dag.")
    }

    pub fn is_tied(self) -> bool {
        self.has(TIED)
    }

    pub fn clobbers_caller_saved(self) -> bool {
        self.has(CALL)
    }

    pub fn is_opaque(self) -> bool {
        matches!(self, Op::Opaque | Op::OpaqueExit)
    }

    /// Whether dividing by zero can stop the program here.
    pub fn is_division(self) -> bool {
        matches!(self, Op::SDiv | Op::UDiv | Op::SRem | Op::URem)
    }
}
