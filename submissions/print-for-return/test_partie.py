from partie import partie_stable

print(partie_stable(10))
print(partie_stable(9))
