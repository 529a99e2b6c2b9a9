"""TOSA 1.0 and the 1.1 draft, under LLVM's names. A module holds a chapter of the specification."""

from xdsl.ir import Dialect

from tosa_lite.dialects.tosa.activation import *  # noqa: F403
from tosa_lite.dialects.tosa.base import ENUMS
from tosa_lite.dialects.tosa.base import Elementwise as Elementwise
from tosa_lite.dialects.tosa.base import TosaOp as TosaOp
from tosa_lite.dialects.tosa.block_scaled import *  # noqa: F403
from tosa_lite.dialects.tosa.control_flow import *  # noqa: F403
from tosa_lite.dialects.tosa.convolution import *  # noqa: F403
from tosa_lite.dialects.tosa.data_layout import *  # noqa: F403
from tosa_lite.dialects.tosa.data_nodes import *  # noqa: F403
from tosa_lite.dialects.tosa.elementwise_binary import *  # noqa: F403
from tosa_lite.dialects.tosa.elementwise_unary import *  # noqa: F403
from tosa_lite.dialects.tosa.image import *  # noqa: F403
from tosa_lite.dialects.tosa.linear_algebra import *  # noqa: F403
from tosa_lite.dialects.tosa.pooling import *  # noqa: F403
from tosa_lite.dialects.tosa.reduction import *  # noqa: F403
from tosa_lite.dialects.tosa.scatter_gather import *  # noqa: F403
from tosa_lite.dialects.tosa.selection import *  # noqa: F403
from tosa_lite.dialects.tosa.shapes import *  # noqa: F403
from tosa_lite.dialects.tosa.type_conversion import *  # noqa: F403
from tosa_lite.dialects.tosa.variables import *  # noqa: F403
from tosa_lite.ir.op import concrete_ops
from tosa_lite.ir.types import ShapeType

TOSA = Dialect("tosa", [*concrete_ops(TosaOp)], [ShapeType, *ENUMS])
