"""Neural networks: tensors that record their gradients, and layers made of them, with PyTorch's names."""

from rocarray.nn._autograd import Function as Function
from rocarray.nn._autograd import Tensor as Tensor
from rocarray.nn._autograd import enable_grad as enable_grad
from rocarray.nn._autograd import is_grad_enabled as is_grad_enabled
from rocarray.nn._autograd import no_grad as no_grad
from rocarray.nn._autograd import set_grad_enabled as set_grad_enabled
