from partie import partie_stable

assert partie_stable(10) == True
assert partie_stable(9) == False
