bitbudget_add_plugin(perceptron classifier.cpp network.cpp network_kernel.cpp plugin.cpp
                     regression.cpp shape.cpp)
