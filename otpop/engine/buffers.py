"""The working space of one thread. Compiled code allocates nothing."""

from typing import NamedTuple

import numpy as np

from otpop.arrays import U32, U64, Floats, Records, aligned, record_type
from otpop.grammar.contests import Contests
from otpop.grammar.evaluation import Workspace, workspace_for

BATCH = 16  # listeners who learn side by side, so that the processor overlaps their work
#: A workspace has a slot for each of a batch as a speaker, one as a hearer, and this spare one.
SPARE = 2 * BATCH
_EXCHANGE = record_type(key=U64, speaker=U32, contest=U32, listener=U32, source=U32)


class Buffers(NamedTuple):
    """Space for a batch of listeners."""

    space: Workspace
    exchanges: Records  # those of the batch in which an agent speaks
    work: Floats
    rest: Contests  # one contest, of the candidates that a speaker has not yet passed over


def buffers_for(contests: Contests) -> Buffers:
    """Space for any of these contests."""
    space = workspace_for(contests, SPARE + 1)
    room, height = space.values.shape[1], space.odds.shape[1]
    rest = contests._replace(
        spans=np.zeros(1, contests.spans.dtype),
        members=np.zeros(height, U32),
        excess=aligned(np.zeros(height * room)),
        violations=aligned(np.zeros(height * room)),
    )
    return Buffers(space, np.zeros(BATCH, _EXCHANGE), aligned(np.zeros(3 * room)), rest)
