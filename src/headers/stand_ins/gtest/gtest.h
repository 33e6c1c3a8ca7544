// GoogleTest. A test's body launches kernels, and a typed test instantiates them for each of its types.
#pragma once
#include <memory>
#include <string>
#include <tuple>
#include <vector>

namespace testing {
struct Test {
  virtual ~Test();
  virtual void SetUp(), TearDown();
  static bool HasFailure(), HasFatalFailure();
};
struct Environment : Test {};
void InitGoogleTest(int *, char **);
template <class T> struct WithParamInterface {
  using ParamType = T;
  static const T &GetParam();
};
template <class T> struct TestParamInfo { T param; size_t index; };
template <class T> struct TestWithParam : Test, WithParamInterface<T> {};

template <class... All> struct Types {};
template <class T> struct __as_list { using type = Types<T>; };
template <class... All> struct __as_list<Types<All...>> { using type = Types<All...>; };
template <template <class> class Case, class... All> int __run_each(Types<All...>) {
  (Case<All>().TestBody(), ...);
  return 0;
}
template <class List, template <class> class... Cases> int __run_all() { return (__run_each<Cases>(List()) + ...); }

struct __outcome {
  template <class T> const __outcome &operator<<(const T &) const;
};
template <class... Operands> __outcome __check(const Operands &...);
using AssertionResult = __outcome;
using Message = __outcome;
__outcome AssertionSuccess(), AssertionFailure();
}

#define __GTEST_CASE(Case, ...) struct Case : __VA_ARGS__ { void TestBody(); }; void Case::TestBody()
#define TEST(suite, name) __GTEST_CASE(suite##_##name##_Test, ::testing::Test)
#define TEST_F(suite, name) __GTEST_CASE(suite##_##name##_Test, suite)
#define TEST_P(suite, name) __GTEST_CASE(suite##_##name##_Test, suite)
#define INSTANTIATE_TEST_SUITE_P(prefix, suite, ...) static_assert(true)
#define INSTANTIATE_TEST_CASE_P INSTANTIATE_TEST_SUITE_P
#define FRIEND_TEST(suite, name) friend struct suite##_##name##_Test

#define TYPED_TEST_SUITE(suite, types, ...) using __types_of_##suite = ::testing::__as_list<types>::type
#define TYPED_TEST_CASE TYPED_TEST_SUITE
#define __GTEST_TYPED_CASE(suite, name)                                        \
  template <class TypeParam> struct suite##_##name##_Test : suite<TypeParam> { \
    using TestFixture = suite<TypeParam>;                                      \
    void TestBody();                                                           \
  };
#define TYPED_TEST(suite, name)                                                                      \
  __GTEST_TYPED_CASE(suite, name)                                                                    \
  int __run_##suite##_##name() { return ::testing::__run_each<suite##_##name##_Test>(__types_of_##suite()); } \
  template <class TypeParam> void suite##_##name##_Test<TypeParam>::TestBody()

// These tests get their types later, and go by their bare names in a namespace for the suite.
#define TYPED_TEST_SUITE_P(suite) namespace __tests_of_##suite {} static_assert(true)
#define TYPED_TEST_P(suite, name)                                                         \
  namespace __tests_of_##suite {                                                          \
  template <class TypeParam> struct name : suite<TypeParam> {                             \
    using TestFixture = suite<TypeParam>;                                                 \
    void TestBody();                                                                      \
  };                                                                                      \
  }                                                                                       \
  template <class TypeParam> void __tests_of_##suite::name<TypeParam>::TestBody()
#define REGISTER_TYPED_TEST_SUITE_P(suite, ...)                                           \
  namespace __tests_of_##suite {                                                          \
  template <class List> int __run() { return ::testing::__run_all<List, __VA_ARGS__>(); } \
  }                                                                                       \
  static_assert(true)
#define INSTANTIATE_TYPED_TEST_SUITE_P(prefix, suite, types, ...)                         \
  int __run_##prefix##_##suite() { return __tests_of_##suite::__run<::testing::__as_list<types>::type>(); } \
  static_assert(true)
#define TYPED_TEST_CASE_P TYPED_TEST_SUITE_P
#define REGISTER_TYPED_TEST_CASE_P REGISTER_TYPED_TEST_SUITE_P
#define INSTANTIATE_TYPED_TEST_CASE_P INSTANTIATE_TYPED_TEST_SUITE_P
#define GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(suite) static_assert(true)

#define RUN_ALL_TESTS() 0
#define SCOPED_TRACE ::testing::__check
#define ADD_FAILURE() ::testing::__check()
#define GTEST_FAIL() ::testing::__check()
#define GTEST_SKIP() ::testing::__check()
#define FAIL() ::testing::__check()
#define SUCCEED() ::testing::__check()
#define EXPECT_TRUE ::testing::__check
#define EXPECT_FALSE ::testing::__check
#define EXPECT_EQ ::testing::__check
#define EXPECT_NE ::testing::__check
#define EXPECT_LT ::testing::__check
#define EXPECT_LE ::testing::__check
#define EXPECT_GT ::testing::__check
#define EXPECT_GE ::testing::__check
#define EXPECT_NEAR ::testing::__check
#define EXPECT_FLOAT_EQ ::testing::__check
#define EXPECT_DOUBLE_EQ ::testing::__check
#define EXPECT_STREQ ::testing::__check
#define EXPECT_NO_THROW(...) ::testing::__check(([&] { __VA_ARGS__; }(), 0))
#define EXPECT_THROW(statement, type) EXPECT_NO_THROW(statement)
#define EXPECT_ANY_THROW EXPECT_NO_THROW
#define EXPECT_NO_FATAL_FAILURE EXPECT_NO_THROW
#define ASSERT_TRUE ::testing::__check
#define ASSERT_FALSE ::testing::__check
#define ASSERT_EQ ::testing::__check
#define ASSERT_NE ::testing::__check
#define ASSERT_LT ::testing::__check
#define ASSERT_LE ::testing::__check
#define ASSERT_GT ::testing::__check
#define ASSERT_GE ::testing::__check
#define ASSERT_NEAR ::testing::__check
#define ASSERT_FLOAT_EQ ::testing::__check
#define ASSERT_DOUBLE_EQ ::testing::__check
#define ASSERT_STREQ ::testing::__check
#define ASSERT_NO_THROW(...) ::testing::__check(([&] { __VA_ARGS__; }(), 0))
#define ASSERT_THROW(statement, type) ASSERT_NO_THROW(statement)
#define ASSERT_ANY_THROW ASSERT_NO_THROW
#define ASSERT_NO_FATAL_FAILURE ASSERT_NO_THROW
