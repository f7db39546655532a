"""The words of the compatibility page's section on Ascend C."""

INTRODUCTION = """\
The names below are read from the headers. Members of classes and enumerations are not listed."""

ABSENT = [
    "Out of scope, and refused at build time: HCCL inside kernels, and the 950's own dialect "
    "(`MicroAPI`, `Simt`, `__VEC_SCOPE__`).",
    "Absent from the vector unit: TensorTrait operands, BilinearInterpolation, VectorPadding, "
    "and the raw intrinsics for gathers, transposes, sorts and the rarer conversions.",
    "Absent from the cube unit: Matmul's callbacks, policies, scalar and sparse operands and "
    "anti-quantisation; a batch's partial sums; repeats, boundaries, enSmallK and int4 in 3D "
    "loads; BLOCK_MODE_VECTOR and 8-bit results of the 310P's L0C copy; DataCopyPad with "
    "Nd2NzParams; the raw cube intrinsics (mad, load_cbuf_to_ca).",
    "Absent from the high-level APIs: SwiGLU, ReGlu, FasterGeluV2, "
    "BatchNorm, Normalize, the Welford functions, the "
    "norms' gradients, SoftmaxFlashV3, ConfusionTranspose, ReduceXorSum, the host functions "
    "that take a `ge::DataType`, and a header for each function (`kernel_operator.h` has "
    "them all).",
]

# Where the public sources are silent, by subject.
ASSUMED = {
    "the cores, copies and queues": [
        "DataCopy rounds a count down to whole blocks. DataCopyPad fills a burst's last block with "
        "its padding value, or with the burst's first element where neither side is padded. "
        "Where a side is padded and there is no value, the checker takes the padding as "
        "uninitialised.",
        "In a mixed kernel GetBlockNum counts groups. Where cores are not split, ASCEND_IS_AIV and "
        "ASCEND_IS_AIC are both false.",
        "The 310B has DataCopyPad; only the 910B has atomic maximum and minimum; all but the "
        "310B have IBSet and the ordered blocks. Cross-core flags have 16 ids.",
        "SyncAll, IBSet and their kin wait for all of a core's pipes, and leave their workspaces "
        "untouched. So does TPipe::Reset wait.",
        "A queue between two VECCALC buffers orders all pipes, and a scalar read needs no flag "
        "before another pipe overwrites it.",
        "A WaitFlag that comes before its SetFlag in the program is refused, although a card's "
        "pipes could wait for it.",
        "A fault returns 507035 on a vector core and 507015 on any other.",
    ],
    "the vector unit": [
        "Arithmetic follows IEEE 754 on every chip, although a 910 saturates. Integers wrap, a "
        "left shift moves the sign bit too, and Reciprocal and Rsqrt are more exact than a "
        "card's. Products that are added to are fused where the processor can fuse them.",
        "A cast saturates finite numbers, keeps infinities, and makes the integer 0 of NaN. Every "
        "legal pair of types takes every rounding mode but CAST_ODD.",
        "The pairs of types that Cast takes, and the types and chips of each instruction, were "
        "not all seen in a manual. Where in doubt a call runs: And, Or and Not take any integers "
        "of up to 32 bits, Select and the moves any type of 16 or 32 bits, and Scatter runs on a "
        "910B.",
        "A call with a count leaves normal mode and a full mask. A mask of 0 does nothing. Too "
        "long a mask for a 32-bit type, and more than 255 repeats, are cut short, and the checker "
        "reports them.",
        "Repeats run in order, and each reads all its lanes before it writes any. Operands that "
        "overlap in other ways than the manuals allow are not reported.",
        "In counter mode, the mask of Copy and of GatherMask counts the elements of each repeat.",
        "A comparison into a tensor ignores its mask. With a count that is not whole repeats it "
        "compares that many elements, and the checker reports it.",
        "A pair or a block with no lane in the mask leaves its result unwritten. Of equal "
        "extremes the first wins, NaN beats every number, and an index counts lanes through all "
        "the repeats.",
        "Sorts and merges keep the order of equal scores.",
        "Without SetDeqScale, int32_t becomes half with a scale of 1, and the checker reports it. "
        "CastDeq keeps 19 bits of its scale and 9 of its product, and with `halfBlock` writes the "
        "later half of each block.",
    ],
    "building and launching": [
        "A kernel's type is inferred from the names that its code reaches, as "
        "[bisheng](bisheng.md#launches) describes, and the CPU twin starts in MIX_MODE.",
        "`#pragma bisheng auto_sync off` covers the whole kernel, and `parallel` has no effect.",
        "With HAVE_WORKSPACE the system keeps 16 MiB of the workspace, or 2 MiB on a 910 or 310P.",
        "A launch outside an operator project has the tiling key 0.",
        "`__NPU_ARCH__` is 1001, 2002 and 3002 on a 910, a 310P and a 310B.",
        "DataCopy of a count of int4b_t into a local buffer rounds up to a whole block.",
        "The files in `platform_config` hold only a chip's names, cores and memory sizes.",
    ],
    "the cube unit and Matmul": [
        "TCubeTiling is 48 int32 words in the order of kernel_tiling/cube_tiling.h; a host "
        "program with include/tiling on its path saves the first 28 unless it has batches. "
        "Tiling data is saved as the C structure of its fields.",
        "GetTiling's choices are Cairn's own: the smallest share for each core, an even one "
        "where that costs nothing, and steps of 1.",
        "PlatformAscendC's sizes of L2, the bias table and the fixpipe buffer, and its "
        "bandwidths, are estimates. It calls a 910_93 ASCEND910B.",
        "Every Matmul call has finished when it returns, so the checker cannot see a missing "
        "WaitIterateAll; Iterate follows iterateOrder and ignores stepM and stepN.",
        "A Matmul operand in UB has the original shape's pitch; one in L1, and a result in UB, "
        "have that of one core's share.",
        "HF32 is computed as float.",
        "A quantisation scale is a float with 10 bits of fraction, with a 9-bit offset from bit "
        "37 that is added after rounding.",
        "One Mmad needs no barrier after another, a unitFlag orders Mmad and Fixpipe, and the "
        "rest of a ragged result's fractals is zero.",
        "The units of Nd2NzParams, FixpipeParamsV220, SliceInfo, the bias table's copies and "
        "BLOCK_MODE_MATRIX are as the headers state, and a 3D load into L0B transposes.",
        "Conv2D and Gemm add to the earlier result where initY or initValue is 0, round their "
        "rows up to 16, and take Gemm's operands as [K1, M, K0] and [K1, N, K0]; their tiling "
        "structures say nothing.",
    ],
    "the high-level APIs": [
        "A call is one instruction of the vector pipe. It computes in float and rounds once, so it "
        "is at least as exact as a card's series; flags that trade precision or memory for speed "
        "change nothing.",
        "The mathematics, Sigmoid, Silu, Swish, Gelu, Sum, Mean, Broadcast, "
        "Arange, Concat, Extract and the reductions by pattern other than ReduceSum run on every "
        "chip.",
        "Temporary space that is too small is not refused. The checker takes its start as "
        "overwritten: as much as the result for an elementwise function, a row of floats for a "
        "softmax or a norm, the records for a sort, and otherwise one block.",
        "The temporary sizes that the host functions give are estimates, and may be less than a "
        "card needs. Only SoftMaxTiling and RmsNormTiling have the manual's layout.",
        "Round takes a tie to the even neighbour.",
        "Gelu is the tanh form. GeGLU applies it to its second source, as aclnnGeGlu does.",
        "LogSoftMax is to base 10, as in the manuals since CANN 8.5; earlier ones say base e.",
        "The softmaxes, the norms and TopK write zeros to the padding of each result's row. The "
        "softmaxes leave rows past `oriSrcM` alone.",
        "SoftmaxFlash's `expMax` rescales the earlier tiles' normalised results.",
        "DeepNorm's third result is the variance. Each of GroupNorm's channels starts a block.",
        "The parameters of TopK, SoftmaxFlash, RmsNorm, the LayerNorm that gives `rstd`, and "
        "most host functions were not all seen in a manual.",
        "DropOut reads a mask's bits from the lowest, as Select does.",
        "In a Region Proposal, Sort keeps the 32-bit index from the start of the label. Sort and "
        "TopK put a NaN beyond the infinity of its sign.",
    ],
    "operator projects": [
        "A context's plain index skips an optional tensor that is left out. An aclnn call does "
        "not infer shapes, and takes formats without blocks as one another.",
        "The layout of a dynamic port's list, the words of a computed shape, and the bits of a "
        "template's tiling key.",
        "A launch that is left in a kernel's file is not compiled. [Operator "
        "projects](operator-projects.md#limits) lists what is accepted and has no effect.",
    ],
}
