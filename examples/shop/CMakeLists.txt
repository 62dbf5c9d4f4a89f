cmake_minimum_required(VERSION 3.25)
project(Shop CXX)

add_executable(shop main.cpp shop.cpp)

find_package(Weft REQUIRED)
weft_weave(shop SCOPE namespace:shop main)
