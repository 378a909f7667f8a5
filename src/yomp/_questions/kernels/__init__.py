"""The compiled code of questions, beyond their searches."""

from yomp._runtime.kernel import Kernel

LEADERS = 4  # a jump rules out at most three cells of a row or column, so one of its four best is the best
RATE_JUMPS, RATE_STEPS, UNWIND = (
    Kernel(f"_questions.kernels.chains.{name}") for name in ("rate_jumps", "rate_steps", "unwind")
)
