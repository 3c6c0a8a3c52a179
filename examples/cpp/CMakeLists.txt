cmake_minimum_required(VERSION 3.20)
project(mail_report LANGUAGES CXX)

find_package(coatcheck 0.1 REQUIRED)

add_executable(mail_report main.cpp)
target_link_libraries(mail_report PRIVATE coatcheck::coatcheck)
