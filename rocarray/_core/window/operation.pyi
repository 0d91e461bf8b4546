from rocarray._core.codegen.definitions import Fold, Loop

class Operation:
    @property
    def definition(self) -> Loop | Fold: ...

def operation(definition: Loop | Fold) -> Operation: ...
