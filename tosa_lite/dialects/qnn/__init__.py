"""The `qnn` dialect: Qualcomm's operators, under QNN's names for ops, parameters and enum values.

A class is named for its op, less the prefix "ElementWise". Constants are `tosa.const`.
"""

from xdsl.ir import Dialect

from tosa_lite.dialects.qnn.activation import *  # noqa: F403
from tosa_lite.dialects.qnn.base import *  # noqa: F403
from tosa_lite.dialects.qnn.base import QnnOp as QnnOp
from tosa_lite.dialects.qnn.conversion import *  # noqa: F403
from tosa_lite.dialects.qnn.elementwise import *  # noqa: F403
from tosa_lite.dialects.qnn.image import *  # noqa: F403
from tosa_lite.dialects.qnn.indexing import *  # noqa: F403
from tosa_lite.dialects.qnn.layout import *  # noqa: F403
from tosa_lite.dialects.qnn.linear import *  # noqa: F403
from tosa_lite.dialects.qnn.reduction import *  # noqa: F403
from tosa_lite.ir.op import concrete_ops

QNN = Dialect("qnn", [*concrete_ops(QnnOp)], [])
