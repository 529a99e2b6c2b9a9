import random
from itertools import combinations

from tosa_lite.passes.canonicalize.min_cut import Net, cheapest_inside

NODES = 6


def random_net(source):
    members = source.sample(range(NODES), source.choice([1, 2, 2, 3, 4]))
    return Net(members, source.choice([1, 4]), source.random() < 0.3, source.random() < 0.3)


def weight(nets, inside):
    return sum(net.weight for net in nets if net.is_cut(inside))


def test_the_cut_is_the_smallest_of_the_cheapest():
    source = random.Random(0)
    subsets = [set(c) for size in range(NODES + 1) for c in combinations(range(NODES), size)]
    for _ in range(200):
        nets = [random_net(source) for _ in range(source.randint(1, 10))]
        best = min(subsets, key=lambda inside, nets=nets: weight(nets, inside))
        assert cheapest_inside(NODES, nets) == best
