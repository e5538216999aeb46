def maximum(numbers):
    """The largest number of a list that is not empty. (2 points)"""
    return max(numbers)


assert maximum([3, 8, 5]) == 8
assert maximum([-4, -1]) == -1
