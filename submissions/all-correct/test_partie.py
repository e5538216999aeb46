from partie import partie_stable

assert partie_stable(1)
assert partie_stable(10)
assert partie_stable(15)
assert not partie_stable(9)
assert not partie_stable(12)
