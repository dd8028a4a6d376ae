"""What is said in English beside a model's answer: names, advice and the writing in a picture."""
