"""bfloat16 is several times faster than single precision where a processor has it, and else far slower."""

import torch

QUICKEST = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
