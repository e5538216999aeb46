def maximum(numbers):
    print(max(numbers))
