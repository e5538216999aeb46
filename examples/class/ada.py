def maximum(numbers):
    return sorted(numbers)[-1]
