// pybind11's bindings. A function that is bound is instantiated by being named.
#pragma once
#include <functional>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

namespace pybind11 {
struct object {
  template <class T> T cast() const;
  object attr(const char *) const, operator[](size_t) const;
  template <class... With> object operator()(With &&...) const;
  template <class T> object &operator=(const T &);
  size_t size() const;
};
using handle = object;
struct none : object {};
struct tuple : object {};
struct list : object {};
struct dict : object {};
struct array : object {};
template <class T, int = 0> struct array_t : array {
  const T *data() const;
  T *mutable_data();
};
struct arg {
  explicit arg(const char *);
  template <class T> arg &operator=(const T &);
};
template <class T> T cast(const object &);
bool hasattr(const object &, const char *);
template <class...> struct __constructor {};
template <class... From> __constructor<From...> init();
template <class Factory> Factory init(Factory);
struct gil_scoped_release {};
template <class...> struct call_guard {};

#define __PYBIND11_METHOD(Self, name) template <class... With> Self &name(With &&...);
struct module_ : object {
  __PYBIND11_METHOD(module_, def)
  module_ def_submodule(const char *, const char * = nullptr);
  object doc();
};
using module = module_;
template <class...> struct class_ : object {
  template <class... With> class_(With &&...);
  __PYBIND11_METHOD(class_, def) __PYBIND11_METHOD(class_, def_static) __PYBIND11_METHOD(class_, def_readonly)
  __PYBIND11_METHOD(class_, def_readwrite) __PYBIND11_METHOD(class_, def_property)
  __PYBIND11_METHOD(class_, def_property_readonly) __PYBIND11_METHOD(class_, value)
  __PYBIND11_METHOD(class_, export_values)
};
template <class T> using enum_ = class_<T>;
}

#define PYBIND11_MODULE(name, variable, ...) void __pybind11_module(::pybind11::module_ &variable)
