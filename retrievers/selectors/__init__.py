"""Ways to choose labelled examples for a question.

They follow Huang, Sullan and Ebhomielen, "Engineering the Best In-Context Input for GPT-3 in the OpenQA Task".
"""
